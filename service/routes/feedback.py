"""Thumbs up and down."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from service.routes.needs import engine
from triage.engine.messages import Id

router = APIRouter(prefix="/api")


class Feedback(BaseModel):
    session_id: Id
    message_count: int = Field(ge=0, lt=2**31, description="That of the reply which is rated.")
    helpful: bool


@router.post("/feedback")
async def feedback(body: Feedback, request: Request) -> dict[str, str]:
    """Rates an answer. A later rating of the same answer replaces it."""
    await engine(request).rate(body.session_id, body.message_count, body.helpful)
    return {"status": "recorded"}
