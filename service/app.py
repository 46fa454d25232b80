"""The HTTP service, put together."""

import gc
import os
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles

from service import routes
from service.door import Door
from service.monitoring import Metrics, Observer, log_as_json
from service.problems import Problem, answer_errors
from service.routes.site import STATIC
from triage.desks import load_desks
from triage.desks.parking.desk import ParkingDesk
from triage.engine.engine import Engine
from triage.savings.live import LiveCatalog
from triage.settings import Settings, listed, load_settings

SERVED_DESK = "_TRIAGE_SERVED_DESK"
"""The variable in which `triage serve` tells its workers the desk that its command line named."""


def build_engine(settings: Settings, *named: str) -> Engine:
    return Engine(load_desks(settings, *named).values(), settings)


def create_app(engine: Engine) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with engine:
            yield

    app = FastAPI(
        title="Triage",
        version=version("triage"),
        lifespan=lifespan,
        responses={status: {"model": Problem} for status in ("4XX", "5XX")},
        docs_url=None,  # Both viewers load their scripts from another host.
        redoc_url=None,
    )
    app.state.engine, app.state.metrics = engine, Metrics()
    desk = engine.desks.get("parking")
    app.state.catalog = (
        desk.catalog if isinstance(desk, ParkingDesk) else LiveCatalog(engine.settings.catalog)
    )
    for router in _routers():
        app.include_router(router)
    app.mount("/static", GZipMiddleware(StaticFiles(directory=STATIC)))
    answer_errors(app)
    app.add_middleware(Door, engine)
    if origins := listed(engine.settings.cors_origins):
        app.add_middleware(
            CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["Retry-After"]
        )
    app.add_middleware(Observer, app.state.metrics)
    return app


def _routers() -> list[APIRouter]:
    """The `router` of every module in `service.routes` that has one."""
    names = [f"{routes.__name__}.{module.name}" for module in pkgutil.iter_modules(routes.__path__)]
    return [module.router for module in map(import_module, names) if hasattr(module, "router")]


def worker() -> FastAPI:
    """The application of one server process."""
    log_as_json()
    named = [os.environ[SERVED_DESK]] if SERVED_DESK in os.environ else []
    app = create_app(build_engine(load_settings(), *named))
    gc.freeze()  # Spares every later collection a walk through the SDK's modules.
    gc.enable()
    return app
