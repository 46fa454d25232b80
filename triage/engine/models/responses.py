"""One request to the Responses API.

The SDK writes the body. It is posted as it is, since the client's walk over its types, going and coming,
would take a third of a turn's CPU, and the SDK's own call hides whether the chain's id was echoed.
"""

from typing import Any

import openai
from agents import OpenAIResponsesModel

from triage.engine.models import faults
from triage.engine.models.faults import Fault
from triage.engine.models.provider import OnText, Request, Response, usage_of, without_strict


class ResponsesApi:
    keeps_chains = True

    def __init__(self, client: openai.AsyncOpenAI) -> None:
        self._client = client
        self._is_openai = client.base_url.host == "api.openai.com"

    async def send(self, request: Request) -> Response:
        body, options = self._written(request)
        if request.on_text is None:
            return _whole(await self._client.post("/responses", cast_to=object, body=body, options=options))
        events = await self._client.post(
            "/responses",
            cast_to=object,
            body=body,
            options=options,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with events:
            return await _follow(events, request.previous_id, request.on_text)

    def _written(self, request: Request) -> tuple[dict[str, Any], openai.RequestOptions]:
        prompt = request.prompt
        # OpenAI infers an earlier answer's type, but llama.cpp refuses to.
        items: Any = [{"type": "message", **i} if i.get("role") == "assistant" else i for i in request.items]
        written = OpenAIResponsesModel(prompt.model, self._client)._build_response_create_kwargs(
            prompt.instructions,
            items,
            prompt.settings,
            prompt.tools,
            prompt.output_schema,
            prompt.handoffs,
            previous_response_id=request.previous_id,
            stream=request.on_text is not None,
            prompt=prompt.stored,
        )
        body = {key: value for key, value in written.items() if not isinstance(value, openai.Omit | None)}
        options: openai.RequestOptions = {
            "headers": body.pop("extra_headers", {}),
            "params": body.pop("extra_query", {}),
            "extra_json": body.pop("extra_body", {}),
        }
        if prompt.settings.reasoning:
            body["reasoning"] = prompt.settings.reasoning.model_dump(exclude_none=True)
        if self._is_openai:
            body.setdefault("prompt_cache_key", prompt.cache_key)
        if request.is_simple and "tools" in body:
            body["tools"] = [without_strict(tool) for tool in body["tools"]]
        return body, options


async def _follow(events: Any, previous_id: str | None, on_text: OnText) -> Response:
    text, is_for_the_user = "", True
    remembers = True
    async for event in events:
        match event.get("type"):
            case "response.created":
                remembers = previous_id in (None, event["response"].get("previous_response_id"))
            case "response.output_item.added":
                text, is_for_the_user = "", event["item"].get("phase") != "commentary"
            case "response.output_text.delta" if remembers and is_for_the_user:
                text += event["delta"]
                on_text(text)
            case "response.completed" | "response.incomplete" | "response.failed":
                return _whole(event["response"])
            case "error":
                raise faults.classify(None, event)
    raise Fault("passing", "the provider's stream ended early")


def _whole(response: Any) -> Response:
    if response.get("status") == "failed" or response.get("error"):
        raise faults.classify(None, response.get("error") or {})
    if response.get("status") == "incomplete":
        raise faults.cut_off((response.get("incomplete_details") or {}).get("reason"))
    return Response(
        items=response["output"],
        id=response.get("id"),
        previous_id=response.get("previous_response_id"),
        usage=usage_of(response.get("usage")),
    )
