"""Routes that need the operator's token."""

from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from service.routes.needs import engine, operator

router = APIRouter(dependencies=[Depends(operator)])


@router.get("/api/stats")
async def stats(request: Request) -> dict[str, Any]:
    return await engine(request).stats()


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)
