"""The inbox: conversations that wait for a person or are with one. It needs the operator's token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field, StringConstraints

from service.routes.needs import engine, operator
from triage.engine.messages import MAX_MESSAGE_LENGTH, Id

router = APIRouter(prefix="/api/inbox", dependencies=[Depends(operator)])

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]


class Take(BaseModel):
    operator: Name
    force: bool = Field(False, description="Take it from another operator.")


class PersonsReply(BaseModel):
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_MESSAGE_LENGTH)
    ]
    operator: Name | None = None
    request_id: Id | None = Field(None, description="A reply sent again with the same one is stored once.")


class Release(BaseModel):
    to: Id | None = Field(None, description="An agent's key. By default, the one that had it last.")
    note: str | None = Field(None, max_length=2_000, description="For the LLM. The user doesn't see it.")
    operator: Name | None = None


@router.get("")
async def inbox(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 200,
    offset: Annotated[int, Query(ge=0, le=1_000_000_000)] = 0,
) -> dict[str, Any]:
    """The longest wait comes first."""
    return await engine(request).inbox.listing(limit, offset)


@router.post("/{handle}/take")
async def take(handle: str, body: Take, request: Request) -> dict[str, Any]:
    """Takes a conversation, or steps into one that the agents have."""
    await engine(request).inbox.take(handle, body.operator, body.force)
    return {"status": "taken"}


@router.post("/{handle}/reply")
async def reply(handle: str, body: PersonsReply, request: Request) -> dict[str, Any]:
    """Writes to the user, stepping in if need be."""
    n = await engine(request).inbox.reply(handle, body.text, body.operator, body.request_id)
    return {"status": "sent", "n": n}


@router.post("/{handle}/release")
async def release(handle: str, request: Request, body: Release | None = None) -> dict[str, Any]:
    """Gives the conversation back to the agents."""
    body = body or Release()
    await engine(request).inbox.release(handle, body.to, body.note, body.operator)
    return {"status": "released"}
