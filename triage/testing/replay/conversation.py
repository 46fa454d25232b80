"""Reading a conversation file: plain text with a message a line, or YAML with expectations."""

import datetime as dt
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from triage.engine.messages import Message
from triage.errors import InvalidInput
from triage.formats.cells import read_date
from triage.formats.text import read_text
from triage.testing.replay.expectations import Expect
from triage.validation import cause

SUFFIXES = (".yaml", ".yml", ".txt")
_QUOTE_IT = "text that has ': ' in it or starts with a symbol needs quotes"

Said = Annotated[str, AfterValidator(lambda text: Message(message=text).message)]


def _as_a_date(given: Any) -> Any:
    moment = read_date(given, is_expected=True) if isinstance(given, str) else None
    return moment.date() if moment else given


class Release(BaseModel):
    model_config = ConfigDict(extra="forbid")

    to: str | None = None
    note: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return {} if given.lower() in ("", "true", "yes") else {"to": given}


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    say: Said | None = None
    set: dict[str, Any] | None = None
    answer_all: Said | None = None
    take: bool = False
    person: Said | None = None
    release: Release | None = None
    new_session: bool = False
    expect: Expect = Expect()
    line: int = 0

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, given: Any) -> Any:
        return {"say": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        given = self.model_fields_set
        if self.set is not None and not self.say:
            raise ValueError("set needs say, which is what the log shows for it")
        if self.answer_all and given - {"answer_all", "expect"}:
            raise ValueError("answer_all needs a turn of its own")
        if self.is_a_persons and given - {"take", "person", "release"}:
            raise ValueError("take, person and release need a turn of their own, with no expect")
        if not (self.say or self.answer_all or self.is_a_persons or given == {"new_session"}):
            raise ValueError("a turn needs say, answer_all, take, person or release")
        return self

    @property
    def is_a_persons(self) -> bool:
        return bool(self.take or self.person or self.release)


class Conversation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    title: str = ""
    description: str = ""
    desk: str | None = None
    today: Annotated[dt.date, BeforeValidator(_as_a_date)] | None = None
    staffed: bool | None = None
    memory: dict[str, Any] | None = None
    """What is already remembered when it starts."""
    turns: list[Entry] = Field(min_length=1)
    path: Path = Path()
    desk_line: int = 1

    @property
    def has_a_person(self) -> bool:
        return any(entry.is_a_persons for entry in self.turns)

    @model_validator(mode="after")
    def _a_person_means_staffed(self) -> Self:
        if self.staffed is None and self.has_a_person:
            self.staffed = True
        return self


def read_all(paths: Iterable[Path]) -> list[Conversation]:
    """A folder stands for the conversation files in it and below it."""
    files: list[Path] = []
    for path in paths:
        inside = sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in SUFFIXES and p.is_file())
        if path.is_dir() and not inside:
            raise InvalidInput(f"{path}: the folder has no {', '.join(SUFFIXES)} files")
        files += inside or [path]
    return [read_conversation(file) for file in files]


def read_conversation(path: Path) -> Conversation:
    # macOS can save Hangul as separate letters, which look the same and compare as different.
    text = unicodedata.normalize("NFC", read_text(path, 1_000_000)).replace("\ufeff", "").rstrip("\x1a")
    is_yaml = path.suffix.lower() in (".yaml", ".yml") or re.search(r"(?m)^(turns:|- say:)", text)
    root = _parse_yaml(text, path) if is_yaml else _parse_lines(text)
    if not isinstance(root, yaml.MappingNode):
        root = yaml.MappingNode("", [(yaml.ScalarNode("", "turns", root.start_mark), root)], root.start_mark)
    try:
        conversation = Conversation.model_validate(_plain(root, path))
    except ValidationError as error:
        raise _explained(error, root, path) from None
    conversation.path, conversation.desk_line = path, _line(root, ["desk"])
    has_begun = False
    for index, entry in enumerate(conversation.turns):
        entry.line = _line(root, ["turns", index])
        if not has_begun and (entry.answer_all or entry.is_a_persons):
            what = "answer_all" if entry.answer_all else "a person's turn"
            raise InvalidInput(f"{path}: line {entry.line}: {what} needs a message before it")
        has_begun = bool(entry.say) or not entry.new_session
    return conversation


def _parse_lines(text: str) -> yaml.Node:
    messages = [
        yaml.ScalarNode("", line, _mark(number))
        for number, line in enumerate(text.split("\n"))
        if line.strip() and not re.match(r"#+(\s|$)", line)
    ]
    return yaml.SequenceNode("", messages, _mark(0))


def _parse_yaml(text: str, path: Path) -> yaml.Node:
    # YAML refuses a tab at the end of a line, where none can see it.
    text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    text = text.replace("\xa0", " ")  # Text copied from a web page has no-break spaces.
    try:
        root: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed further down than where it needs mending.
        opened = error.context_mark if re.search("quoted|flow|simple key", error.context or "") else None
        mark = opened or error.problem_mark or _mark(0)
        hint = "indent with spaces" if "\\t" in str(error.problem) else f"check the indentation; {_QUOTE_IT}"
        raise InvalidInput(f"{path}: line {mark.line + 1}: {error.problem} ({hint})") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidInput(f"{path}: line {line}: remove the control character in it") from None
    except RecursionError:
        raise InvalidInput(f"{path}: it is nested too deeply") from None
    return root or _parse_lines("")


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        # An alias can contain itself, or make a few lines stand for gigabytes.
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases aren't read", problem_mark=self.get_mark())
        return super().compose_node(parent, index)


def _plain(node: yaml.Node, path: Path, inside: tuple[str, ...] = ()) -> Any:
    """Every value stays the text that was typed, so `no` isn't False and `010` isn't 8.

    Only `set` is sent on as JSON, so there an unquoted number, `true`, `false` or `null` is typed.
    """
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, inside) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        if inside[:2] == ("turns", "set") and node.style is None:
            with suppress(ValueError):
                return json.loads(node.value, parse_constant=str)
        return node.value
    mapping = {}
    for key, value in node.value:
        name = str(_plain(key, path))
        if name in mapping:
            raise InvalidInput(f"{path}: line {key.start_mark.line + 1}: {name} is given twice")
        mapping[name] = _plain(value, path, (*inside, name))
    return mapping


def _explained(error: ValidationError, root: yaml.Node, path: Path) -> InvalidInput:
    problem = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
    reason = {
        "extra_forbidden": "no such field; docs/replay.md lists them",
        "string_type": f"must be text; {_QUOTE_IT}",
        "model_type": "must be a mapping of fields",
        "too_short": "there are no messages",
    }.get(problem["type"], problem["msg"])
    field = [part for part in problem["loc"] if isinstance(part, str) and part != "message"][-1:]
    return InvalidInput(f"{path}: line {_line(root, problem['loc'])}: {cause(tuple(field), reason)}")


def _line(node: yaml.Node, location: Sequence[int | str]) -> int:
    """Where `location` starts in the file, or else the nearest thing that holds it."""
    mark = node.start_mark
    for part in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            mark = node.start_mark
        elif isinstance(node, yaml.MappingNode):
            mark, node = next(((k.start_mark, v) for k, v in node.value if k.value == part), (mark, node))
    return int(mark.line) + 1


def _mark(line: int) -> yaml.Mark:
    return yaml.Mark("", 0, line, 0, None, 0)
