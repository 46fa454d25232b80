"""One call to the operator's API, and what can be known of its outcome."""

import asyncio
import json
import logging
import os
import string
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

import httpx2 as httpx
from dotenv import dotenv_values

from triage.desks.file.actions.schema import ActionTable
from triage.desks.file.templates import fill, secrets_in
from triage.errors import InvalidInput

logger = logging.getLogger(__name__)

MAX_RESPONSE_BYTES = 1_000_000
_NOT_THE_USERS_FAULT = {401, 405, 407, 408, 425, 429}
_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_PLAIN_IN_A_HEADER = string.punctuation.replace("%", "") + " "


@dataclass(frozen=True)
class Outcome:
    kind: Literal["done", "refused", "failed", "unknown"]
    """`refused` is the API's no, `failed` changed nothing, and after `unknown` the API may have acted."""
    cause: str
    """For the trace. It holds no URL and no secret."""
    result: Any = None


class Caller:
    def __init__(self, action: ActionTable, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._action = action
        self._transport = transport
        self._secrets = _read_secrets(secrets_in(action.request_templates))
        self._check_request()

    async def call(self, fields: Mapping[str, Any], known: Mapping[str, Any], key: str) -> Outcome:
        """`known` is whatever else the templates may name. Redirects are never followed."""
        request = self._request(fields, known, key)
        in_doubt: Literal["unknown", "failed"] = "unknown" if self._action.has_effect else "failed"
        try:
            async with asyncio.timeout(self._action.timeout):
                status, content = await self._send(request)
        except _NEVER_LEFT as error:
            return Outcome("failed", type(error).__name__)
        except (httpx.HTTPError, TimeoutError) as error:
            return Outcome(in_doubt, type(error).__name__)

        cause = f"HTTP {status}"
        if 200 <= status < 300:
            return Outcome("done", cause, self._result(content))
        if status in _NOT_THE_USERS_FAULT:
            return Outcome("failed", cause)
        if 400 <= status < 500:
            return Outcome("refused", cause, self._result(content))
        return Outcome(in_doubt, cause)

    def _request(self, fields: Mapping[str, Any], known: Mapping[str, Any], key: str) -> httpx.Request:
        action, values = self._action, {**known, **fields}
        url = httpx.URL(fill(action.url, values, _in_a_url, self._secrets))
        headers = {
            name: fill(template, values, _in_a_header, self._secrets).strip()
            for name, template in action.headers.items()
        }
        headers = {"Accept": "application/json", **headers, "Idempotency-Key": key}
        if action.has_effect:
            return httpx.Request(action.method, url, headers=headers, json=dict(fields))
        # What the file wrote in the query wins over a field of the same name.
        added = {name: value for name, value in fields.items() if name not in url.params}
        return httpx.Request("GET", url.copy_merge_params(added) if added else url, headers=headers)

    async def _send(self, request: httpx.Request) -> tuple[int, bytes]:
        """The status and the body, which is left empty if it is past the limit."""
        # Connecting gives up first, so that a host that can't be reached is known not to have acted.
        request.extensions["timeout"] = httpx.Timeout(None, connect=self._action.timeout / 2).as_dict()
        async with httpx.AsyncClient(transport=self._transport) as client:
            response = await client.send(request, stream=True)
            content = b""
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_RESPONSE_BYTES:
                    logger.warning(
                        "An action's response is over %d bytes, and isn't read.", MAX_RESPONSE_BYTES
                    )
                    return response.status_code, b""
            return response.status_code, content

    def _result(self, content: bytes) -> Any:
        """The body's JSON, or None. An API may quote the request that it got, secrets and all."""
        try:
            text = json.dumps(json.loads(content), ensure_ascii=False).encode(errors="replace").decode()
            for secret in self._secrets.values():
                text = text.replace(json.dumps(secret)[1:-1], "[secret]")
            return json.loads(text.replace("\\u0000", ""))
        except (ValueError, RecursionError):
            return None

    def _check_request(self) -> None:
        """Mistakes that show only once the variables are filled in. No message quotes a value."""
        try:
            url = httpx.URL(fill(self._action.url, {}, secrets=self._secrets))
        except httpx.InvalidURL:
            raise InvalidInput("url: not a valid address") from None
        if url.scheme not in ("http", "https") or not url.host:
            raise InvalidInput("url: with its variables filled in, it must begin with http:// or https://")
        for name, template in self._action.headers.items():
            value = fill(template, {}, secrets=self._secrets)
            written = fill(value, dict.fromkeys(self._action.ask, ""))
            if not (written.isascii() and written.isprintable()):
                raise InvalidInput(f"headers.{name}: a header takes only ASCII, on one line")


def _read_secrets(names: list[str]) -> dict[str, str]:
    """From the environment or from `.env`, like every other setting."""
    variables = {**dotenv_values(".env"), **os.environ} if names else {}
    secrets = {name: (variables.get(name) or "").strip() for name in names}
    for name, value in secrets.items():
        if not value:
            raise InvalidInput(f"{name} is not set; set it in the environment or in .env")
    return secrets


def _in_a_url(text: str) -> str:
    if text in ("", ".", ".."):  # A server reads these as a step through the path, however they are escaped.
        raise InvalidInput(f"{text!r} can't be part of an address")
    return quote(text, safe="")


def _in_a_header(text: str) -> str:
    return quote(text, safe=_PLAIN_IN_A_HEADER)
