"""The provider's errors, sorted by what mends them."""

import datetime as dt
from email.utils import parsedate_to_datetime
from typing import Literal

import openai

Kind = Literal["chain_lost", "cannot_chain", "too_long", "passing", "lasting"]


class Fault(Exception):
    """Its text is safe to log: a provider's own message may quote the user or the key, so it is left out."""

    def __init__(self, kind: Kind, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.kind = kind
        self.retry_after = retry_after


def from_exception(error: openai.APIError) -> Fault:
    if isinstance(error, openai.APIConnectionError):
        return Fault("passing", "no connection to the provider")
    if not isinstance(error, openai.APIStatusError):  # Inside a stream an error has a code but no status.
        return classify(None, error.code, error.param, error.message)
    fault = classify(error.status_code, error.code, error.param, error.message)
    fault.retry_after = _seconds(error.response.headers.get("retry-after"))
    return fault


def classify(status: int | None, code: str | None, param: str | None, message: str) -> Fault:
    named = dict.fromkeys(str(part) for part in (status, code or "error") if part)  # llama.cpp's are equal.
    cause = f"the provider answered {' '.join(named)}"
    return Fault(_kind(status, code, param, message), cause)


def _kind(status: int | None, code: str | None, param: str | None, message: str) -> Kind:
    if code == "previous_response_not_found":
        return "chain_lost"
    if param == "previous_response_id":  # One bad id, say from a former provider, mustn't end all chaining.
        return "cannot_chain" if code == "unsupported_parameter" else "chain_lost"
    if "previous_response_id" in message:
        return "cannot_chain"
    if code == "context_length_exceeded" or "context size" in message:  # The latter is llama.cpp's wording.
        return "too_long"
    if param and param.startswith("input"):
        return "chain_lost"
    if code == "insufficient_quota":
        return "lasting"
    return "passing" if status is None or status in (408, 409, 429) or status >= 500 else "lasting"


def _seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - dt.datetime.now(dt.UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
