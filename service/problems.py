"""Errors as RFC 9457 problem details."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from triage.errors import Busy, InvalidInput, NotFound, TriageError, Unavailable
from triage.validation import MAX_CAUSES, cause

_STATUS = {NotFound: 404, InvalidInput: 400, Busy: 409, Unavailable: 503}  # The first that fits.
_CODES = {400: "invalid_input", 401: "unauthorized", 404: "not_found", 405: "method_not_allowed"}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str

    def response(self, headers: dict[str, str] | None = None) -> JSONResponse:
        challenge = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        headers = challenge | (headers or {})
        return JSONResponse(self.model_dump(), self.status, headers, "application/problem+json")


def problem(status: int, code: str, detail: str) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)


def problem_for(error: BaseException) -> Problem:
    if isinstance(error, RequestValidationError):
        faults = error.errors()[:MAX_CAUSES]
        causes = [cause(fault["loc"][1:] or fault["loc"], fault["msg"]) for fault in faults]
        return problem(400, "invalid_input", "; ".join(causes))
    if isinstance(error, HTTPException):
        return problem(error.status_code, _CODES.get(error.status_code, "error"), error.detail)
    for kind, status in _STATUS.items():
        if isinstance(error, kind):
            return problem(status, error.code, str(error))
    detail = "The service failed, and may have done part of the request. Its log has the cause."
    return problem(500, "internal_error", detail)


def log_fields(found: Problem) -> dict[str, str]:
    """Only an outage's detail is logged, since the others may quote the caller."""
    return {"code": found.code} | ({"detail": found.detail} if found.status == 503 else {})


def answer_errors(app: FastAPI) -> None:
    async def respond(request: Request, error: Exception) -> JSONResponse:
        found = problem_for(error)
        request.scope["log_fields"] = log_fields(found)
        return found.response(getattr(error, "headers", None))

    for kind in (RequestValidationError, HTTPException, TriageError):
        app.add_exception_handler(kind, respond)
