"""Known users, whom the operator's own backend vouches for."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, ConfigDict, Field, StrictInt

from service.routes import parking
from service.routes.needs import backend, engine
from triage.engine.messages import Id
from triage.validation import check_size

router = APIRouter(prefix="/api")


class User(BaseModel):
    model_config = ConfigDict(extra="allow")
    id: Id | Annotated[StrictInt, Field(ge=0, lt=10**100)]


class NewSession(BaseModel):
    # A misspelt `user` must not quietly start an anonymous session.
    model_config = ConfigDict(extra="forbid")
    desk: Id | None = None
    user: User | None = None


@router.post("/sessions", dependencies=[Depends(backend)])
async def start_session(body: NewSession, request: Request) -> dict[str, str]:
    """An empty session. With a `user`, its id alone then opens its own routes."""
    user = dict(body.user) if body.user else None
    check_size(["user"], user)
    return {"session_id": await engine(request).start_session(body.desk, user)}


@router.delete("/users/{user_id:path}", dependencies=[Depends(backend)])
async def erase_user(user_id: Id, request: Request) -> dict[str, Any]:
    """Erases the user's sessions, traces and memories."""
    return await engine(request).erase_user(user_id)


# What the parking page reads, where a widget can reach it with no API key.
router.get("/sessions/{session_id}/parking/products", include_in_schema=False)(parking.products)
router.get("/sessions/{session_id}/parking/ranking", include_in_schema=False)(parking.ranking)
