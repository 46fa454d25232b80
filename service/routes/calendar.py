"""A parking session's plan, for a calendar app."""

from fastapi import APIRouter, Request, Response

from service.routes.needs import engine
from triage.desks.parking.calendar import plan_calendar
from triage.errors import NotFound
from triage.texts import Language

router = APIRouter(prefix="/api")


@router.get("/sessions/{session_id}/plan.ics", response_class=Response)
async def calendar(
    session_id: str, request: Request, plan: str | None = None, language: Language | None = None
) -> Response:
    session = await engine(request).session(session_id)
    if session["desk"] != "parking":
        raise NotFound("Only the parking desk makes plans.", code="no_plan")
    spoken = (session["last_reply"] or {}).get("language", "ko")
    today = engine(request).settings.date()
    file = plan_calendar(session["state"], plan, language or spoken, key=session_id, today=today)
    headers = {"Content-Disposition": 'attachment; filename="plan.ics"'}
    return Response(file, media_type="text/calendar; charset=utf-8", headers=headers)
