"""What routes ask of the application."""

from fastapi import HTTPException, Request

from service.access import presents, presents_a_key
from triage.engine.engine import Engine


def engine(request: Request) -> Engine:
    found: Engine = request.app.state.engine
    return found


def is_operator(request: Request) -> bool:
    return presents(request.headers, engine(request).settings.operator_token)


async def operator(request: Request) -> None:
    if not is_operator(request):
        raise HTTPException(401, "Send the operator token (TRIAGE_OPERATOR_TOKEN) as a Bearer token.")


async def backend(request: Request) -> None:
    """Also while the API is open: otherwise anyone could claim to be any user."""
    if not presents_a_key(request.headers, engine(request).settings):
        raise HTTPException(401, "Send the API key or the operator token as a Bearer token.")
