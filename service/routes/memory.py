"""What a user asked to have remembered."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from service.routes.needs import engine
from triage.engine.messages import Id

router = APIRouter(prefix="/api/memory")


class Values(BaseModel):
    values: dict[str, Any]


class NewMemory(BaseModel):
    desk: Id | None = None
    values: dict[str, Any] = {}


@router.post("")
async def create(body: NewMemory, request: Request) -> dict[str, Any]:
    return await engine(request).create_memory(body.desk or engine(request).default_desk, body.values)


@router.get("/{memory_id}")
async def show(memory_id: str, request: Request) -> dict[str, Any]:
    return await engine(request).memory(memory_id)


@router.patch("/{memory_id}")
async def change(memory_id: str, body: Values, request: Request) -> dict[str, Any]:
    return await engine(request).memory(memory_id, body.values)


@router.delete("/{memory_id}")
async def erase(memory_id: str, request: Request) -> dict[str, str]:
    await engine(request).erase_memory(memory_id)
    return {"status": "erased"}
