"""One request to the provider, plain or streamed, through the SDK's own models."""

import json
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import httpx2
import openai
from agents import (
    AgentsException,
    FunctionTool,
    Handoff,
    Model,
    ModelTracing,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    Tool,
)
from agents.models import get_default_model, get_default_model_settings

from triage.engine.models import faults
from triage.engine.models.chain import Item, tokens
from triage.engine.models.faults import Fault
from triage.settings import Settings

OnText = Callable[[str], None]
"""Called with the whole text so far, whenever it grows."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    tools: list[Tool]
    handoffs: list[Handoff[Any, Any]]
    cache_key: str

    @cached_property
    def functions(self) -> list[Item]:
        own = [tool for tool in self.tools if isinstance(tool, FunctionTool)]
        return [
            _function(tool.name, tool.description, tool.params_json_schema, tool.strict_json_schema)
            for tool in own
        ] + [_function(h.tool_name, h.tool_description, h.input_json_schema, True) for h in self.handoffs]

    def size(self) -> int:
        return tokens([self.instructions, self.functions])


@dataclass(frozen=True)
class Output:
    """A response cut down to what every provider can take back: text and function calls."""

    id: str | None
    text: str
    calls: list[Item]
    searched: bool
    input_tokens: int
    output_tokens: int

    def items(self) -> list[Item]:
        return ([{"role": "assistant", "content": self.text}] if self.text else []) + self.calls


class Provider:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.model or get_default_model()
        self.has_responses = settings.model_api == "responses"
        self._is_openai = settings.openai_base_url is None
        self._settings = get_default_model_settings(self.name)
        if not self.has_responses:  # Otherwise a stream reports no tokens.
            self._settings = replace(self._settings, include_usage=True)
        key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
        # Retries and the time limit belong to `Llm`, so that there is one layer of each.
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=settings.openai_base_url,
            max_retries=0,
            timeout=None,
            # The default client walks its whole pool for each request, which tells with hundreds in flight.
            http_client=openai.DefaultAioHttpClient(),
        )
        model = OpenAIResponsesModel if self.has_responses else OpenAIChatCompletionsModel
        self._model: Model = model(self.name, self._client)

    async def close(self) -> None:
        await self._client.close()

    async def request(
        self, prompt: Prompt, items: list[Item], previous_id: str | None, on_text: OnText | None
    ) -> Output:
        arguments = self._arguments(prompt, items, previous_id)
        try:
            if on_text:
                return await self._stream(arguments, on_text)
            response = await self._model.get_response(**arguments)
            return _output(response.response_id, response.output, response.usage)
        except openai.APIError as error:
            raise faults.from_exception(error) from error
        except httpx2.TransportError as error:
            raise Fault("passing", "the connection to the provider broke") from error
        except (AgentsException, ValueError, TypeError, AttributeError) as error:
            # The client doesn't validate bodies, so a malformed one fails wherever it is first used.
            raise Fault("lasting", f"the provider's response is unusable ({type(error).__name__})") from error

    def _arguments(self, prompt: Prompt, items: list[Item], previous_id: str | None) -> dict[str, Any]:
        settings, handoffs = self._settings, prompt.handoffs
        tools: list[Tool] = [tool for tool in prompt.tools if isinstance(tool, FunctionTool)]
        if self.has_responses:
            # OpenAI infers an earlier answer's type, but llama.cpp refuses to.
            typed = [{"type": "message", **i} if i.get("role") == "assistant" else i for i in items]
            # What goes in `extra_body` skips the client's walk over its types, a seventh of a turn's CPU.
            body: Item = {"input": typed}
            if self._is_openai:
                body["prompt_cache_key"] = prompt.cache_key
            if len(tools) == len(prompt.tools):
                body["tools"], tools, handoffs = prompt.functions, [], []
            else:  # Hosted tools exist only on Responses, and are the SDK's to describe.
                tools = prompt.tools
            settings, items = copy(settings), []
            settings.extra_body = body
        return {
            "system_instructions": prompt.instructions,
            "input": items,
            "previous_response_id": previous_id,
            "model_settings": settings,
            "tools": tools,
            "handoffs": handoffs,
            "output_schema": None,
            "tracing": ModelTracing.DISABLED,
            "conversation_id": None,
            "prompt": None,
        }

    async def _stream(self, arguments: dict[str, Any], on_text: OnText) -> Output:
        text, output = "", None
        stream: Any = self._model.stream_response(**arguments)
        try:
            async for event in stream:
                if event.type == "response.output_text.delta":
                    text += _clean(event.delta)
                    on_text(text)
                elif event.type == "response.completed":
                    output = _output(event.response.id, event.response.output, event.response.usage)
                elif event.type in ("error", "response.failed"):
                    error = event if event.type == "error" else event.response.error
                    raise faults.classify(None, error.code, getattr(error, "param", None), error.message)
        finally:
            await stream.aclose()
        if output is None:
            raise Fault("passing", "the provider's stream ended early")
        return output


def _function(name: str, description: str, parameters: Item, strict: bool) -> Item:
    return {
        "type": "function",
        "name": name,
        "description": description,
        "parameters": parameters,
        "strict": strict,
    }


def _output(response_id: str | None, items: list[Any], usage: Any) -> Output:
    parts = [part for item in items if item.type == "message" for part in item.content]
    text = "".join(part.refusal if part.type == "refusal" else part.text for part in parts)
    return Output(
        id=response_id,
        text=_clean(text).strip(),
        calls=[_call(item) for item in items if item.type == "function_call"],
        searched=any(item.type == "web_search_call" for item in items),
        input_tokens=(usage and usage.input_tokens) or 0,
        output_tokens=(usage and usage.output_tokens) or 0,
    )


def _call(item: Any) -> Item:
    arguments = _clean(json.dumps(dict(json.loads(item.arguments or "{}")), ensure_ascii=False))
    return {"type": "function_call", "call_id": item.call_id, "name": item.name, "arguments": arguments}


def _clean(text: str) -> str:
    """Drop what no database or JSON reply can hold: NUL and lone surrogates."""
    return text.replace("\0", "").encode(errors="ignore").decode()
