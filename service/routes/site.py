"""The pages, the widget and the health check."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse

from service.routes.needs import engine

STATIC = Path(__file__).parents[1] / "static"
router = APIRouter()


@router.get("/", include_in_schema=False)
@router.get("/embed", include_in_schema=False)
async def page() -> FileResponse:
    """At /embed, and only there, the allowed origins may show it in a frame."""
    return FileResponse(STATIC / "index.html")


@router.get("/widget.js", include_in_schema=False)
async def widget() -> FileResponse:
    return FileResponse(STATIC / "widget.js")


@router.get("/api/sessions/{session_id}/desk")
async def session_desk(session_id: str, request: Request) -> dict[str, Any]:
    """`GET /api/desks` with this session's desk alone, for a widget that has no API key."""
    session = await engine(request).session(session_id)
    desk = (await engine(request).refreshed_graph(session["desk"])).desk
    return {"desks": [desk.describe()], "model": engine(request).model_name}


@router.get("/operator", include_in_schema=False)
async def operator_page() -> FileResponse:
    return FileResponse(STATIC / "operator" / "index.html")


@router.get("/healthz")
async def health(request: Request) -> dict[str, str]:
    await engine(request).check_store()
    return {"status": "ok", "model": engine(request).model_name}
