"""A response made fit for the Runner and the user, whatever habits the model has."""

import json
import re
from dataclasses import dataclass, replace
from typing import Self

from agents.models.fake_id import FAKE_RESPONSES_ID

from triage.engine.models.items import Item, call, new_call_id, text_of

_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
_WRITTEN_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_UNFINISHED_TAG = re.compile(r"</?[a-z_]*\Z")
_NOT_STORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Output:
    items: list[Item]
    id: str | None = None
    """None when the provider keeps no copy, or its copy has other calls than these."""

    @property
    def calls(self) -> list[Item]:
        return [item for item in self.items if item["type"] == "function_call"]

    @property
    def text(self) -> str:
        """Commentary counts only when there is no final answer beside it."""
        messages = [item for item in self.items if item["type"] == "message"]
        final = [item for item in messages if item.get("phase") != "commentary"]
        return "\n\n".join(text_of(item) for item in final or messages)

    @property
    def searched(self) -> bool:
        return any(item["type"] == "web_search_call" for item in self.items)

    @property
    def is_empty(self) -> bool:
        return all(item["type"] == "reasoning" for item in self.items)

    def saying(self, text: str) -> Self:
        """The same calls, with other words."""
        return replace(self, id=None, items=[message(text), *self.calls] if text else self.calls)


def message(text: str) -> Item:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    head = {"id": FAKE_RESPONSES_ID, "type": "message", "role": "assistant", "status": "completed"}
    return head | {"content": content}


def visible(text: str) -> str:
    """What the user may see of a model's text."""
    return _WRITTEN_CALL.sub("", _THINKING.sub("", _storable(text))).lstrip()


def visible_so_far(growing_text: str) -> str:
    return _UNFINISHED_TAG.sub("", visible(growing_text))


def read_output(items: list[Item], response_id: str | None, used_call_ids: set[str]) -> Output:
    mended: list[Item] = []
    for item in items:
        if item["type"] == "message":
            mended += _message_and_calls(item, mended)
        elif item["type"] == "function_call":
            mended.append(item | {"arguments": _storable(item.get("arguments") or "{}")})
        else:
            mended.append(item)
    output = Output(mended, response_id)
    used = set(used_call_ids)
    for made in output.calls:
        if not made.get("call_id") or made["call_id"] in used:
            made["call_id"] = new_call_id()
        used.add(made["call_id"])
    given = [item.get("call_id") for item in items if item["type"] == "function_call"]
    return output if given == [made["call_id"] for made in output.calls] else replace(output, id=None)


def _message_and_calls(item: Item, earlier: list[Item]) -> list[Item]:
    written = _THINKING.sub("", _storable(text_of(item)))
    calls = [_written_call(body) for body in _WRITTEN_CALL.findall(written)]
    text = _with_citations(visible(written).strip(), item)
    is_repeat = any(text_of(other) == text and other.get("phase") == item.get("phase") for other in earlier)
    if not text or is_repeat:
        return calls
    return [message(text) | item | {"content": message(text)["content"]}, *calls]


def _written_call(body: str) -> Item:
    """A call that can't be read gets no name, so that it goes back to the model as a mistake."""
    try:
        written = json.loads(body)
        arguments = written.get("arguments") or {}
        return call(written["name"], arguments if isinstance(arguments, str) else json.dumps(arguments))
    except (ValueError, KeyError, AttributeError):
        return call("", "{}")


def _with_citations(text: str, item: Item) -> str:
    parts = item["content"] if isinstance(item.get("content"), list) else []
    cited = [each for part in parts for each in part.get("annotations") or [] if each.get("url")]
    links = {each["url"]: each.get("title") or each["url"] for each in cited if each["url"] not in text}
    listed = "\n".join(f"- [{title}]({url})" for url, title in links.items())
    is_prose = text and not text.startswith("{")
    return _storable(f"{text}\n\n{listed}") if is_prose and listed else text


def _storable(text: str) -> str:
    """No database or JSON reply can hold NUL or a lone surrogate."""
    return _NOT_STORABLE.sub("", text)
