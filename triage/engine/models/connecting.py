"""The LLM that the settings, or the operator's own script, ask for."""

from urllib.parse import parse_qsl

import openai
from agents import Model, MultiProvider
from agents.models import _openai_shared as sdk_defaults
from agents.models import get_default_model

from triage.engine.models.completions import ChatApi, OwnModel
from triage.engine.models.llm import Llm
from triage.engine.models.responses import ResponsesApi
from triage.settings import Settings


class Models:
    def __init__(self, settings: Settings) -> None:
        self._own_client = _client(settings)
        client = self._own_client or _scripts_client(settings)
        is_chat = settings.model_api == "chat" or not sdk_defaults.get_use_responses_by_default()
        self._is_openai = settings.openai_base_url is None
        self.default: Llm | None = None
        if client:
            provider = ChatApi(client) if is_chat else ResponsesApi(client)
            self.default = Llm(provider, settings.model or get_default_model())

    def of(self, model: str | Model | None) -> tuple[Llm | None, str]:
        """The LLM behind an agent's `model`, and the name to ask it for."""
        if isinstance(model, str) and model.startswith(("litellm/", "any-llm/")):
            model = MultiProvider().get_model(model)
        if isinstance(model, Model):
            name = str(getattr(model, "model", type(model).__name__))
            return Llm(OwnModel(model), name), name
        if model and self._is_openai:  # Gateways have such prefixes in their models' own names.
            model = model.removeprefix("openai/")
        return self.default, model or (self.default.model if self.default else "builtin")

    async def close(self) -> None:
        if self._own_client:
            await self._own_client.close()


def _client(settings: Settings) -> openai.AsyncOpenAI | None:
    given_key = settings.openai_api_key and settings.openai_api_key.get_secret_value()
    key = given_key or sdk_defaults.get_default_openai_key()
    if settings.model == "builtin" or sdk_defaults.get_default_openai_client() or not (key or settings.model):
        return None
    base_url, _, query = (settings.openai_base_url or "").partition("?")
    return openai.AsyncOpenAI(
        api_key=key or "none",
        base_url=base_url or None,
        default_query=dict(parse_qsl(query)),
        # Azure's deployment URLs, the ones with a version, take the key in a header of their own.
        default_headers={"api-key": key} if key and "api-version=" in query else None,
        # Retries and the time limit belong to `Llm`, so that there is one layer of each.
        max_retries=0,
        timeout=None,
        # The default client walks its whole pool for each request, which tells with hundreds in flight.
        http_client=openai.DefaultAioHttpClient(),
    )


def _scripts_client(settings: Settings) -> openai.AsyncOpenAI | None:
    """The one given to the SDK's `set_default_openai_client`."""
    client = sdk_defaults.get_default_openai_client()
    return client.with_options(max_retries=0) if client and settings.model != "builtin" else None
