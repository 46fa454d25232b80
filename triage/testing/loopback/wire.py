"""Items as the two APIs write them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from starlette.responses import JSONResponse, Response, StreamingResponse

from triage.engine.models.items import Item, tokens
from triage.testing.loopback.scripts import Refusal, Seen


def refused(refusal: Refusal, streams: bool) -> Response:
    if streams and (refusal.in_stream or refusal.status == 200):
        return stream([{"type": "error", **refusal.body()}])
    if refusal.status == 200:
        return JSONResponse({"status": "failed", "output": [], **refusal.body()})
    waits = {"retry-after": refusal.retry_after, "retry-after-ms": refusal.retry_after_ms}
    headers = {name: str(wait) for name, wait in waits.items() if wait is not None}
    return JSONResponse(refusal.body(), refusal.status, headers)


def stream(events: Iterable[Item]) -> Response:
    lines = (f"data: {json.dumps(event)}\n\n" for event in events)
    return StreamingResponse(lines, media_type="text/event-stream")


def response(seen: Seen, output: list[Item], cached: int, cut_off: str | None) -> dict[str, Any]:
    # As on the real API, every request is billed for its whole chain.
    read, written = (
        tokens([seen.body.get("instructions"), seen.body.get("tools"), seen.history]),
        tokens(output),
    )
    return {
        "object": "response",
        "created_at": 0,
        "model": seen.body.get("model"),
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": cut_off} if cut_off else None,
        "output": [_as_output(item) for item in output],
        "usage": {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _as_output(item: Item) -> Item:
    if "role" not in item:
        return item
    content = [{"type": "output_text", "text": item["content"], "annotations": item.get("annotations", [])}]
    return item | {"type": "message", "status": "completed", "content": content}


def events(whole: dict[str, Any]) -> Iterator[Item]:
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}
    for item in whole["output"]:
        yield {"type": "response.output_item.added", "item": item}
        text = item["content"][0]["text"] if item["type"] == "message" else ""
        for start in range(0, len(text), 3):
            delta = text[start : start + 3]
            yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": delta}
    yield {"type": f"response.{whole['status']}", "response": whole}


def from_chat(messages: list[Item]) -> Iterator[Item]:
    for message in messages:
        if message["role"] == "tool":
            call_id = message["tool_call_id"]
            yield {"type": "function_call_output", "call_id": call_id, "output": message["content"]}
        elif message.get("content"):
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls") or []:
            extras = _only(call, "extra_content") | _only(message, "reasoning_content")
            yield {"type": "function_call", "call_id": call["id"], **call["function"], **extras}


def completion(seen: Seen, output: list[Item], cut_off: str | None) -> Item:
    calls = [item for item in output if "call_id" in item]
    message = {
        "role": "assistant",
        "content": "".join(item["content"] for item in output if "role" in item) or None,
        "tool_calls": [_as_tool_call(n, call) for n, call in enumerate(calls)] or None,
        **(_only(calls[0], "reasoning_content") if calls else {}),
    }
    field = "delta" if seen.body.get("stream") else "message"
    choice = {"index": 0, "finish_reason": cut_off or "stop", field: message}
    return {"id": "chat", "created": 0, "model": seen.body["model"], "choices": [choice]}


def _as_tool_call(index: int, call: Item) -> Item:
    head = {"index": index, "id": call["call_id"], "type": "function"}
    return head | {"function": _only(call, "name", "arguments")} | _only(call, "extra_content")


def _only(item: Item, *keys: str) -> Item:
    return {key: item[key] for key in keys if key in item}
