"""What a turn should bring, and how a reply differs from it.

A file's values all arrive as text and are read as the kind of thing that they are compared with,
so `yes` is an answer beside an answer, and true beside a boolean.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

from triage.engine.messages import Reply
from triage.engine.tracing.flags import Flag

T = TypeVar("T")
OneOrMore = Annotated[list[T], BeforeValidator(lambda value: _listed(value))]

_NULL = ("", "~", "null", "none")
_BOOLEANS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


class Expect(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agent: str | None = None
    question: str | None = None
    state: dict[str, Any] | None = None
    data: Any = None
    handoffs: OneOrMore[list[str]] | None = None
    """Each item is one agent, or agents that hand on to each other."""
    contains: OneOrMore[str] = []
    not_contains: OneOrMore[str] = []
    flags: OneOrMore[Flag] | None = None
    unused: OneOrMore[str] | None = None
    """Each is a part of something that the reply names as unused."""
    suggestions: OneOrMore[str] | None = None
    with_person: bool | None = None

    @field_validator("handoffs", mode="before")
    @classmethod
    def _as_chains(cls, given: Any) -> list[Any]:
        def chain(item: Any) -> Any:
            if isinstance(item, dict):
                return [item[end] for end in ("from", "to") if end in item] or item
            if not isinstance(item, str):
                return item
            return [agent.rstrip("-=").strip() for agent in re.split("[→>,]", item)]

        return [chain(item) for item in _listed(given)]

    def differences(self, reply: Reply, flags: list[str]) -> Iterator[str]:
        found = {"agent": reply.agent, "question": reply.question and reply.question.id}
        as_given = {field: getattr(reply, field) for field in ("state", "data", "suggestions", "with_person")}
        for field, actual in (found | as_given).items():
            wanted = getattr(self, field)
            if wanted is not None and not (wanted == {} and isinstance(actual, dict)):
                yield from _compare(field, wanted, actual)
        if self.unused is not None:
            yield from _compare_unused(self.unused, reply.unused)
        if self.handoffs is not None:
            yield from _compare_handoffs(self.handoffs, [(h["from"], h["to"]) for h in reply.handoffs])
        yield from (f"contains: the answer lacks {_shown(t)}" for t in self.contains if t not in reply.answer)
        yield from (
            f"not_contains: the answer has {_shown(t)}" for t in self.not_contains if t in reply.answer
        )
        if self.flags is not None and set(self.flags) != set(flags):
            yield f"flags: expected {_shown(self.flags)}, got {_shown(flags)}"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in ("", "~", "null") else [value]


def _compare(place: str, wanted: Any, actual: Any) -> Iterator[str]:
    """`wanted` is a subset, except that an empty list or mapping means an empty one."""
    if wanted and isinstance(wanted, dict) and isinstance(actual, dict):
        for key, value in wanted.items():
            if key in actual:
                yield from _compare(f"{place}.{key}", value, actual[key])
            else:
                yield f"{place}.{key}: expected {_shown(value)}, but {place} has only {_shown([*actual])}"
    elif wanted and isinstance(wanted, list) and isinstance(actual, list):
        for index, item in enumerate(wanted):
            if any(not any(_compare(place, item, each)) for each in actual):
                continue
            if isinstance(item, dict) and index < len(actual):
                yield from _compare(f"{place}[{index}]", item, actual[index])
            else:
                yield f"{place}: expected {_shown(item)} among {_shown(actual)}"
    elif not _means(wanted, actual):
        yield f"{place}: expected {_shown(wanted)}, got {_shown(actual)}"


def _means(wanted: Any, actual: Any) -> bool:
    if not isinstance(wanted, str) or isinstance(actual, str | list | dict):
        return bool(wanted == actual)
    if actual is None or isinstance(actual, bool):
        return wanted.lower() in (_NULL if actual is None else _BOOLEANS[actual])
    with suppress(ValueError):
        return bool(float(re.sub(r",(?=\d{3}\b)", "", wanted)) == actual)
    return False


def _compare_unused(wanted: list[str], unused: list[str]) -> Iterator[str]:
    is_missing = any(all(part not in quoted for quoted in unused) for part in wanted)
    if is_missing or (unused and not wanted):
        yield f"unused: expected {_shown(wanted)}, got {_shown(unused)}"


def _compare_handoffs(chains: list[list[str]], made: list[tuple[str, str]]) -> Iterator[str]:
    """All the turn's handoffs, in order. Naming the agent that had the message first is optional."""
    path = [made[0][0], *(to for _, to in made)] if made else []
    named = chains[0][:1] if chains else []
    for chain in chains:
        named += chain[1:] if chain[:1] == named[-1:] else chain
    pairs = {pair for chain in chains for pair in pairwise(chain)}
    if named not in (path, path[1:]) or not pairs <= set(made):
        yield f"handoffs: expected {' → '.join(named) or 'none'}, got {' → '.join(path) or 'none'}"


def _shown(value: Any) -> str:
    is_bare = isinstance(value, str) and re.fullmatch(r"[\w.-]+", value)
    text: str = value if is_bare else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 300 else text[:299] + "…"
