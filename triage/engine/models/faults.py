"""The provider's errors, sorted by what mends them."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx2
import openai
from agents import AgentsException

Kind = Literal["rejected", "cannot_chain", "too_long", "filtered", "passing", "lasting"]

_TOO_LONG = re.compile(r"context[ _](length|size|window)|max_model_len|prompt is too long", re.IGNORECASE)
_ROLES_REFUSED = re.compile(r"roles must|system message must", re.IGNORECASE)  # Local servers say it as 500.
_SAFE_TO_LOG = re.compile(r"[\w.\[\]-]{1,60}", re.ASCII)


class Fault(Exception):
    """Its text is safe to log: a provider's own message may quote the user or the key, so it is left out."""

    def __init__(self, kind: Kind, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.kind = kind
        self.status = status
        self.retry_after: float | None = None


def cut_off(reason: str | None) -> Fault:
    if reason == "content_filter":
        return Fault("filtered", "the provider's filter stopped the answer")
    return Fault("lasting", "the answer was cut off at the provider's limit of tokens")


@contextmanager
def as_faults() -> Iterator[None]:
    try:
        yield
    except openai.APIConnectionError as error:
        raise Fault("passing", "no connection to the provider") from error
    except openai.APIStatusError as error:
        fault = classify(error.status_code, _described(error))
        fault.retry_after = _retry_after(error.response.headers)
        raise fault from error
    except openai.APIError as error:  # Inside a stream an error has no status.
        raise classify(None, _described(error)) from error
    except httpx2.TransportError as error:
        raise Fault("passing", "the connection to the provider broke") from error
    except (AgentsException, ValueError, TypeError, AttributeError, LookupError) as error:
        # Bodies aren't validated, so a malformed one fails wherever it is first used.
        raise Fault("lasting", f"the provider's response is unusable ({type(error).__name__})") from error


def _described(error: openai.APIError) -> dict[str, Any]:
    return {"code": error.code, "param": error.param, "message": error.message}


def classify(status: int | None, error: Mapping[str, Any]) -> Fault:
    code, param, message = (str(error.get(field) or "") for field in ("code", "param", "message"))
    if code.isdecimal():  # Some servers give the status as the code.
        status, code = status or int(code), ""
    named = [str(part) for part in (status, code) if _SAFE_TO_LOG.fullmatch(str(part or ""))]
    about = f" about {param}" if _SAFE_TO_LOG.fullmatch(param) else ""
    cause = f"the provider answered {' '.join(named) or 'with an error'}{about}"
    return Fault(_kind(status, code, param, message), cause, status)


def _kind(status: int | None, code: str, param: str, message: str) -> Kind:
    if code in ("content_filter", "content_policy_violation", "invalid_prompt"):
        return "filtered"
    if code == "context_length_exceeded" or _TOO_LONG.search(message):
        return "too_long"
    if code in ("insufficient_quota", "model_not_found", "DeploymentNotFound"):
        return "lasting"
    if code == "unsupported_parameter" and param == "previous_response_id":
        return "cannot_chain"
    if "previous_response_id" in message and not (code or param):
        return "cannot_chain"
    if status in (400, 404, 422) or (status is None and param) or _ROLES_REFUSED.search(message):
        return "rejected"
    return "passing" if status is None or status in (408, 409, 429) or status >= 500 else "lasting"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - dt.datetime.now(dt.UTC)).total_seconds()
    return None
