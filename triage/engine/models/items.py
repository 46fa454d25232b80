"""Items, the Responses API's units of history: messages, calls, their outputs, and a provider's own."""

import secrets
import string
from collections.abc import Iterable
from typing import Any

from agents.models.fake_id import FAKE_RESPONSES_ID
from pydantic_core import to_json

Item = dict[str, Any]

_CALL_FIELDS = ("type", "call_id", "name", "namespace", "arguments", "output", "caller")


def from_user(text: str) -> Item:
    return {"role": "user", "content": text}


def from_assistant(text: str) -> Item:
    return {"role": "assistant", "content": text}


def note(text: str) -> Item:
    """What the service tells the LLM. The user never sees it."""
    return {"role": "developer", "content": text}


def call(name: str, arguments: str) -> Item:
    return {"type": "function_call", "call_id": new_call_id(), "name": name, "arguments": arguments}


def new_call_id() -> str:
    """Nine letters or digits, the one form that every provider takes."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


def text_of(item: Item) -> str:
    content = item.get("content") or item.get("output") or ""
    if isinstance(content, str):
        return content
    return "".join(
        part.get("text") or part.get("refusal") or "" for part in content if isinstance(part, dict)
    )


def tokens(value: object) -> int:
    """A cautious estimate: a token for each Hangul syllable, or for three other characters."""
    return len(to_json(value)) // 3


def for_history(items: Iterable[Any]) -> list[Item]:
    """Drops the ids that nothing needs. What follows a provider's reasoning stays whole, as it needs."""
    kept: list[Item] = []
    follows_reasoning = False
    for item in items:
        if item.get("type") == "reasoning":
            follows_reasoning = True
        elif item.get("type") == "function_call_output" or item.get("role") == "user":
            follows_reasoning = False
        kept.append(item if follows_reasoning else _portable(item))
    return kept


def _portable(item: Item) -> Item:
    if item.get("role") == "assistant":
        phase = {"phase": item["phase"]} if item.get("phase") else {}
        return from_assistant(text_of(item)) | phase
    if item.get("type") in ("function_call", "function_call_output"):
        portable = {field: item[field] for field in _CALL_FIELDS if item.get(field) is not None}
        return portable | {"provider_data": item["provider_data"]} if _is_signed(item) else portable
    return item


def _is_signed(item: Item) -> bool:
    return "thought_signature" in item.get("provider_data", {})


def simplified(items: list[Item], own_calls: set[str]) -> list[Item]:
    """For a provider that refused the history as it was: user and assistant messages, taking turns.

    Only `own_calls`, which it has just made, stay calls. The others are told as text.
    """
    simple: list[Item] = []
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("call_id") in own_calls:
            simple.append(_portable(item))
        elif item.get("id") == FAKE_RESPONSES_ID and following.get("call_id") in own_calls:
            simple.append(item)  # Reasoning that came as text, which the provider wants back with its call.
        elif told := _as_message(item):
            if simple and simple[-1].get("role") == told["role"]:
                told["content"] = f"{text_of(simple.pop())}\n\n{told['content']}"
            simple.append(told)
    return simple


def _as_message(item: Item) -> Item | None:
    if item.get("role") in ("user", "assistant"):
        return {"role": item["role"], "content": text_of(item)}
    if "role" in item:
        return from_user(f"[From the service] {text_of(item)}")
    if item.get("type") == "function_call":
        return from_user(f"[The service ran {item['name']} with {item['arguments']}]")
    if item.get("type") == "function_call_output":
        return from_user(f"[Its result] {text_of(item)}")
    return None
