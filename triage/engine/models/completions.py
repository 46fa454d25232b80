"""One request through an SDK `Model` that keeps no chain: Chat Completions, or an agent's own."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import openai
from agents import Model, ModelTracing, OpenAIChatCompletionsModel
from agents.models.chatcmpl_converter import Converter
from pydantic_core import to_jsonable_python

from triage.engine.models import faults
from triage.engine.models.faults import Fault
from triage.engine.models.items import Item
from triage.engine.models.provider import OnText, Prompt, Request, Response, usage_of, without_strict

_CHAT_ITEMS = ("message", "function_call", "function_call_output", "reasoning")


class OwnModel:
    """It needn't be able to stream, so its answer arrives in one piece."""

    keeps_chains = False

    def __init__(self, model: Model) -> None:
        self._model = model

    async def send(self, request: Request) -> Response:
        return _response(await self._model.get_response(**_arguments(request.prompt, request.items)))


class ChatApi:
    keeps_chains = False

    def __init__(self, client: openai.AsyncOpenAI) -> None:
        self._client = client

    async def send(self, request: Request) -> Response:
        items = [_for_chat(item) for item in request.items if item.get("type", "message") in _CHAT_ITEMS]
        arguments = _arguments(self._adapted(request), items)
        model = _WholeAnswers(request.prompt.model, self._client)
        if request.on_text:
            return await _follow(model.stream_response(**arguments), request.on_text)
        return _response(await model.get_response(**arguments))

    def _adapted(self, request: Request) -> Prompt:
        """Hosted tools exist only on Responses, and a stream reports tokens only when asked."""
        prompt = request.prompt
        settings = replace(prompt.settings, include_usage=True)
        if settings.store is None and self._client.base_url.host == "api.openai.com":
            settings.store = False  # The SDK would have OpenAI keep a copy that no chain needs.
        if request.is_simple and (prompt.functions or prompt.handoffs):
            tools: list[Any] = [Converter.tool_to_openai(tool) for tool in prompt.functions]
            tools += [Converter.convert_handoff_tool(handoff) for handoff in prompt.handoffs]
            lax = [tool | {"function": without_strict(tool["function"])} for tool in tools]
            given: Any = settings.extra_body or {}
            settings.extra_body = {**given, "tools": lax}
        return replace(prompt, tools=[*prompt.functions], settings=settings)


class _WholeAnswers(OpenAIChatCompletionsModel):
    """The SDK passes a cut-off answer on as if it were whole."""

    async def _fetch_response(self, *arguments: Any, **options: Any) -> Any:
        fetched: Any = await super()._fetch_response(*arguments, **options)
        if isinstance(fetched, tuple):
            return fetched[0], _checked_chunks(fetched[1])
        _check_finish(fetched)
        return fetched


async def _checked_chunks(chunks: Any) -> AsyncIterator[Any]:
    has_finished = False
    async with chunks:
        async for chunk in chunks:
            has_finished |= _check_finish(chunk)
            yield chunk
    if not has_finished:
        raise Fault("passing", "the provider's stream ended early")


def _check_finish(completion: Any) -> bool:
    reason = completion.choices[0].finish_reason if completion.choices else None
    if reason in ("length", "content_filter"):
        raise faults.cut_off(reason)
    return reason is not None


def _for_chat(item: Item) -> Item:
    return item | {"role": "system"} if item.get("role") == "developer" else item


def _arguments(prompt: Prompt, items: list[Item]) -> dict[str, Any]:
    return {
        "system_instructions": prompt.instructions,
        "input": items,
        "model_settings": prompt.settings,
        "tools": prompt.tools,
        "output_schema": prompt.output_schema,
        "handoffs": prompt.handoffs,
        "tracing": ModelTracing.DISABLED,
        "previous_response_id": None,
        "conversation_id": None,
        "prompt": prompt.stored,
    }


async def _follow(events: Any, on_text: OnText) -> Response:
    text, response = "", None
    async with aclosing(events):
        async for event in events:
            if event.type == "response.output_text.delta":
                text += event.delta
                on_text(text)
            elif event.type == "response.completed":
                response = event.response
    return _response(response)


def _response(response: Any) -> Response:
    items = [item.model_dump(exclude_none=True) for item in response.output]
    return Response(items=items, usage=usage_of(to_jsonable_python(response.usage)))
