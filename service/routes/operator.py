"""Routes that need the operator's token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import Field

from service.routes.needs import engine, operator
from triage.engine.sessions.history import Filter
from triage.engine.tracing import review

router = APIRouter(dependencies=[Depends(operator)])


class Listing(Filter):
    limit: int = Field(50, ge=1, le=1_000)


class Sample(Filter):
    limit: int = Field(review.SUMMARY_SESSIONS, ge=1, le=10_000)


@router.get("/api/stats")
async def stats(request: Request) -> dict[str, Any]:
    return await engine(request).stats()


@router.get("/api/traces")
async def traces(request: Request, wanted: Annotated[Listing, Query()]) -> dict[str, Any]:
    """The latest sessions, without their turns."""
    found = review.sessions(engine(request).database, wanted, wanted.limit)
    return {"sessions": [{k: v for k, v in session.items() if k != "turns"} async for session in found]}


@router.get("/api/traces/summary")
async def traces_summary(request: Request, wanted: Annotated[Sample, Query()]) -> dict[str, Any]:
    return await review.summary(engine(request).database, wanted, wanted.limit)


@router.get("/api/traces/{prefix}")
async def traced_session(request: Request, prefix: str) -> dict[str, Any]:
    return await review.session(engine(request).database, prefix)


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)
