"""What routes ask of the application."""

from fastapi import HTTPException, Request

from service.door import presents
from triage.engine.engine import Engine


def engine(request: Request) -> Engine:
    found: Engine = request.app.state.engine
    return found


async def operator(request: Request) -> None:
    if not presents(request.headers, engine(request).settings.operator_token):
        raise HTTPException(401, "Send the operator token (TRIAGE_OPERATOR_TOKEN) as a Bearer token.")
