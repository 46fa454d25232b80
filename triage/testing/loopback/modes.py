"""How providers differ, from their sources, docs and public bug reports. None was checked live."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from triage.engine.models.items import Item, from_assistant
from triage.testing.loopback.scripts import Refusal, Seen

FLAGGED = "forbidden"
"""The word that the `azure` mode's filter objects to."""
SIGNATURE = {"google": {"thought_signature": "signed"}}


@dataclass(frozen=True)
class Mode:
    remembers: bool = True
    """If not, it takes any id without complaint, and doesn't echo it."""
    refuse: Callable[[Seen], Refusal | None] = lambda seen: None
    dress: Callable[[Item], list[Item]] = lambda item: [item]
    """What it makes of each scripted item."""
    overflow: Refusal = field(default_factory=lambda: Refusal(400, "context_length_exceeded", "input"))


def _stores_nothing(seen: Seen) -> Refusal | None:
    if seen.body.get("previous_response_id"):
        return Refusal(404, 404, "response_id", "Response with that id not found.")
    return None


def _in_phases(item: Item) -> list[Item]:
    if "role" not in item:
        return [item]
    final = item | {"phase": "final_answer"}
    return [from_assistant("Let me think.") | {"phase": "commentary"}, final, dict(final)]


def _wants_phases_back(seen: Seen) -> Refusal | None:
    lost = any(item.get("content") == "Let me think." and not item.get("phase") for item in seen.history)
    return Refusal(400, None, "input", "A message lost its phase.") if lost else None


def _adding_to_calls(key: str, value: object) -> Callable[[Item], list[Item]]:
    return lambda item: [item | {key: value} if "call_id" in item else item]


def _wanting_back(key: str) -> Callable[[Seen], Refusal | None]:
    def refuse(seen: Seen) -> Refusal | None:
        start = max(n for n, item in enumerate(seen.history) if item.get("role") == "user")
        lost = any(key not in item for item in seen.history[start:] if item in seen.calls)
        return Refusal(400, 400, None, f"A function call is missing its {key}.") if lost else None

    return refuse


def _mistral(seen: Seen) -> Refusal | None:
    if not all(re.fullmatch(r"[a-zA-Z0-9]{9}", call["call_id"]) for call in seen.calls):
        return Refusal(400, "3280", None, "A tool call's id must be nine letters or digits.")
    for before, item in zip(seen.history, seen.history[1:], strict=False):
        if item.get("role") == "system" and before.get("role") not in ("system", "user"):
            return Refusal(400, "3230", None, "Unexpected role 'system' after the assistant or a tool.")
    return None


def _azure(seen: Seen) -> Refusal | None:
    if "api-version" not in seen.query:
        return Refusal(404, "404", None, "Resource not found")
    is_flagged = any(FLAGGED in message for message in seen.user_messages)
    return Refusal(400, "content_filter", "prompt", "The prompt was filtered.") if is_flagged else None


def _all_as_text(item: Item) -> list[Item]:
    if "role" in item:
        return [from_assistant(f"<think>What do they want? Hmm.</think>\n\n{item['content']}")]
    written = json.dumps({"name": item["name"], "arguments": json.loads(item["arguments"])})
    return [from_assistant(f"I need a tool.</think>\n<tool_call>\n{written}\n</tool_call>")]


def _refuses_strict(seen: Seen) -> Refusal | None:
    has_strict = any("strict" in tool for tool in seen.body.get("tools", []))
    return Refusal(400, None, "tools[0].strict", "Extra inputs are not permitted.") if has_strict else None


MODES = {
    "openai": Mode(),
    "phases": Mode(dress=_in_phases, refuse=_wants_phases_back),
    "ollama": Mode(remembers=False),
    "vllm": Mode(
        refuse=_stores_nothing,
        overflow=Refusal(400, 400, None, "The prompt is longer than this model's maximum context length."),
    ),
    "gemini": Mode(dress=_adding_to_calls("extra_content", SIGNATURE), refuse=_wanting_back("extra_content")),
    "deepseek": Mode(
        dress=_adding_to_calls("reasoning_content", "Hmm."), refuse=_wanting_back("reasoning_content")
    ),
    "mistral": Mode(refuse=_mistral),
    "azure": Mode(refuse=_azure),
    "local": Mode(dress=_all_as_text),
    "reused_ids": Mode(dress=_adding_to_calls("call_id", "call_0")),
    "empty_ids": Mode(dress=_adding_to_calls("call_id", "")),
    "gateway": Mode(refuse=_refuses_strict),
}
