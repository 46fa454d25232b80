"""What every request passes first: the API key, the rate limit, the size limit, and well-formed JSON."""

import asyncio
import hmac
import math
import re
import time
from collections import OrderedDict

from pydantic import SecretStr
from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.problems import problem
from triage.settings import Settings

MAX_BODY_BYTES = 64 * 1024
BODY_SECONDS = 30

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
_HEADERS = [
    (
        b"content-security-policy",
        f"{_POLICY}base-uri 'none'; form-action 'none'; frame-ancestors 'none'".encode(),
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


def presents(headers: Headers, secret: SecretStr | None) -> bool:
    if secret is None:
        return False
    scheme, _, token = headers.get("authorization", "").partition(" ")
    offered = [token if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")]
    wanted = secret.get_secret_value().encode()
    return any(hmac.compare_digest(value.encode("latin-1"), wanted) for value in offered)


class RateLimit:
    """Counts each client's requests in a minute that starts with its first."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._windows: OrderedDict[str, tuple[float, int]] = OrderedDict()

    def seconds_to_wait(self, client: str, now: float) -> int:
        while self._windows and next(iter(self._windows.values()))[0] <= now:
            self._windows.popitem(last=False)
        ends, count = self._windows.get(client, (now + 60, 0))
        self._windows[client] = (ends, count + 1)
        return math.ceil(ends - now) if 0 < self._per_minute <= count else 0


class Door:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._rate = RateLimit(settings.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        refusal = self._refuse_caller(scope, headers)
        try:
            body = b"" if refusal else await _read(receive)
        except TimeoutError:  # A stalled upload would otherwise hold up a shutdown for ever.
            body, refusal = b"", problem(408, "too_slow", f"The body took over {BODY_SECONDS} s.").response()
        handler = refusal or _refuse_body(body, headers) or self._app
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await handler(scope, receive_again, send_with_headers)

    def _refuse_caller(self, scope: Scope, headers: Headers) -> Response | None:
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return problem(400, "invalid_input", "The URL must not contain NUL characters.").response()
        if not scope["path"].startswith(("/api", "/metrics", "/openapi")):
            return None
        if wait := self._rate.seconds_to_wait((scope.get("client") or [""])[0], time.monotonic()):
            detail = f"More than {self._settings.rate_limit} requests in a minute."
            return problem(429, "rate_limited", detail).response({"Retry-After": str(wait)})
        keys = (self._settings.api_key, self._settings.operator_token)
        if self._settings.api_key and not any(presents(headers, key) for key in keys):
            return problem(401, "api_key_required", "Send the API key as a Bearer token.").response()
        length = headers.get("content-length", "")
        return _too_large() if length.isdecimal() and int(length) > MAX_BODY_BYTES else None


async def _read(receive: Receive) -> bytes:
    body = b""
    async with asyncio.timeout(BODY_SECONDS):
        while len(body) <= MAX_BODY_BYTES:
            message = await receive()
            body += message.get("body", b"")
            if not message.get("more_body"):
                break
    return body


def _refuse_body(body: bytes, headers: Headers) -> Response | None:
    """This parser also refuses lone surrogates, NaN and deep nesting, so no route has to."""
    if len(body) > MAX_BODY_BYTES:
        return _too_large()
    if not body:
        return None
    if "json" not in headers.get("content-type", "").lower():
        return problem(400, "invalid_json", "Send JSON, with Content-Type: application/json.").response()
    try:
        from_json(body, allow_inf_nan=False)
    except ValueError as error:
        return problem(400, "invalid_json", f"The body is not valid JSON: {error}.").response()
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        return problem(400, "invalid_input", "The body must not contain NUL characters.").response()
    return None


def _too_large() -> Response:
    return problem(413, "too_large", f"The body is larger than {MAX_BODY_BYTES:,} bytes.").response()
