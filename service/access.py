"""Who may call what. A path that isn't named here needs the API key."""

import hmac
import re
from contextlib import suppress

from pydantic import SecretStr
from pydantic_core import from_json
from starlette.datastructures import Headers

from triage.settings import Settings

_OPEN_PATHS = {"/", "/embed", "/operator", "/widget.js", "/healthz"}
_SESSION_IN_THE_PATH = re.compile(r"/api/sessions/([^/]+)")
_SESSION_IN_THE_BODY = {"/api/", "/api/chat", "/api/chat/stream", "/api/reset", "/api/feedback"}


def is_open(path: str) -> bool:
    """Needs no key, and doesn't count towards the rate limit."""
    return path in _OPEN_PATHS or path.startswith("/static/")


def presents(headers: Headers, secret: SecretStr | None) -> bool:
    if secret is None:
        return False
    scheme, _, token = headers.get("authorization", "").partition(" ")
    offered = [token if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")]
    wanted = secret.get_secret_value().encode()
    return any(hmac.compare_digest(value.encode("latin-1"), wanted) for value in offered)


def presents_a_key(headers: Headers, settings: Settings) -> bool:
    return presents(headers, settings.api_key) or presents(headers, settings.operator_token)


def is_about_one_session(path: str) -> bool:
    return path in _SESSION_IN_THE_BODY or bool(_SESSION_IN_THE_PATH.match(path))


def session_of(path: str, body: bytes) -> str | None:
    """The session that the route will act on, read from where the route itself reads it."""
    if named := _SESSION_IN_THE_PATH.match(path):
        return named[1]
    with suppress(ValueError):
        match from_json(body):
            case {"session_id": str(session_id)} if "\0" not in session_id:
                return session_id
    return None
