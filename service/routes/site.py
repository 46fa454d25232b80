"""The pages and the health check, which need no key."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse

from service.routes.needs import engine

STATIC = Path(__file__).parents[1] / "static"
router = APIRouter()


@router.get("/", include_in_schema=False)
async def page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@router.get("/operator", include_in_schema=False)
async def operator_page() -> FileResponse:
    return FileResponse(STATIC / "operator" / "index.html")


@router.get("/healthz")
async def health(request: Request) -> dict[str, str]:
    await engine(request).check_store()
    return {"status": "ok", "model": engine(request).model_name}
