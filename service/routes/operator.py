"""Review and monitoring, which need the operator's token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import Field

from service.routes.needs import engine, operator
from triage.engine.sessions.finding import Filter
from triage.engine.tracing import review
from triage.engine.tracing.endings import ENDINGS
from triage.engine.tracing.flags import MEANINGS

router = APIRouter(dependencies=[Depends(operator)])


class Listing(Filter):
    limit: int = Field(50, ge=1, le=1_000)
    offset: int = Field(0, ge=0, le=1_000_000_000)


class Sample(Filter):
    limit: int = Field(review.SUMMARY_SESSIONS, ge=1, le=10_000_000)


@router.get("/api/stats")
async def stats(request: Request) -> dict[str, Any]:
    return await engine(request).stats()


@router.get("/api/traces")
async def traces(request: Request, wanted: Annotated[Listing, Query()]) -> dict[str, Any]:
    """The latest sessions, without their turns. `total` and `flags` count all that the filter chooses."""
    return await review.page(engine(request).database, wanted, wanted.limit, wanted.offset)


@router.get("/api/traces/summary")
async def traces_summary(request: Request, wanted: Annotated[Sample, Query()]) -> dict[str, Any]:
    return await review.summary(engine(request).database, wanted, wanted.limit)


@router.get("/api/traces/legend")
async def legend() -> dict[str, Any]:
    """What each flag and each ending means."""
    return {"flags": MEANINGS, "endings": ENDINGS}


@router.get("/api/traces/{prefix}")
async def traced_session(request: Request, prefix: str) -> JSONResponse:
    # Pydantic refuses the deepest values that a trace may hold.
    return JSONResponse(await review.session(engine(request).database, prefix))


@router.get("/api/traces/{prefix}/replay", response_class=Response)
async def replay_file(request: Request, prefix: str) -> Response:
    """The session as a conversation file."""
    from triage.testing.replay.export import as_conversation  # Spares start-up the import of YAML.

    session = await review.session(engine(request).database, prefix)
    saved_as = {"Content-Disposition": f'attachment; filename="session-{session["session_id"][:8]}.yaml"'}
    text = as_conversation(session, engine(request).settings.today)
    return Response(text, headers=saved_as, media_type="application/yaml; charset=utf-8")


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)
