"""What every request passes first: the API key, the rate limit, the size limit, and well-formed JSON."""

import asyncio
import logging
import math
import re
import time
from collections import OrderedDict

from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service import access
from service.headers import headers_for
from service.problems import log_fields, problem, problem_for
from triage.engine.engine import Engine
from triage.errors import TriageError

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 64 * 1024
BODY_SECONDS = 30

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class RateLimit:
    """Counts each client's requests in a minute that starts with its first."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._windows: OrderedDict[str, tuple[float, int]] = OrderedDict()

    def seconds_to_wait(self, client: str, now: float, *, counts: bool = True) -> int:
        while self._windows and next(iter(self._windows.values()))[0] <= now:
            self._windows.popitem(last=False)
        ends, count = self._windows.get(client, (now + 60, 0))
        if counts:
            self._windows[client] = (ends, count + 1)
        return math.ceil(ends - now) if 0 < self._per_minute <= count else 0


class Door:
    def __init__(self, app: ASGIApp, engine: Engine) -> None:
        self._app = app
        self._engine, self._settings = engine, engine.settings
        self._rate = RateLimit(engine.settings.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, has_started = headers_for(scope["path"], self._settings), False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                message["headers"], has_started = [*message.get("headers", []), *headers], True
            await send(message)

        try:
            await self._let_in(scope, receive, send_with_headers)
        except Exception as error:
            # Answered here, since the server drops the connection of a request whose error reaches it.
            if has_started:
                raise
            if not isinstance(error, TriageError):
                logger.exception("A request failed")
            found = problem_for(error)
            scope["log_fields"] = log_fields(found)
            await found.response()(scope, receive, send_with_headers)

    async def _let_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, body = Headers(scope=scope), b""
        refusal = self._refuse_caller(scope, headers)
        if refusal is None:
            try:
                body = await _read(receive)
            except TimeoutError:  # A stalled upload would otherwise hold up a shutdown for ever.
                refusal = problem(408, "too_slow", f"The body took over {BODY_SECONDS} s.").response()
        refusal = refusal or await self._refuse_stranger(scope, headers, body) or _refuse_body(body, headers)
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await (refusal or self._app)(scope, receive_again, send)

    def _refuse_caller(self, scope: Scope, headers: Headers) -> Response | None:
        """What can be told before the body is read."""
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return problem(400, "invalid_input", "The URL must not contain NUL characters.").response()
        if access.is_open(scope["path"]):
            return None
        # The operator's page polls, so it isn't counted. It is still refused, or guessing would be free.
        counts = not access.presents(headers, self._settings.operator_token)
        client = (scope.get("client") or [""])[0]
        if wait := self._rate.seconds_to_wait(client, time.monotonic(), counts=counts):
            detail = f"More than {self._settings.rate_limit} requests in a minute."
            return problem(429, "rate_limited", detail).response({"Retry-After": str(wait)})
        if self._lacks_the_key(scope, headers) and not access.is_about_one_session(scope["path"]):
            return _key_required()
        length = headers.get("content-length", "")
        return _too_large() if length.isdecimal() and int(length) > MAX_BODY_BYTES else None

    async def _refuse_stranger(self, scope: Scope, headers: Headers, body: bytes) -> Response | None:
        """A known user's session id stands in for the key, for that session."""
        if not self._lacks_the_key(scope, headers):
            return None
        session_id = access.session_of(scope["path"], body)
        return None if session_id and await self._engine.has_user(session_id) else _key_required()

    def _lacks_the_key(self, scope: Scope, headers: Headers) -> bool:
        is_needed = bool(self._settings.api_key) and not access.is_open(scope["path"])
        return is_needed and not access.presents_a_key(headers, self._settings)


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


def _key_required() -> Response:
    return problem(401, "api_key_required", "Send the API key as a Bearer token.").response()
