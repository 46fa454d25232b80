"""`triage serve`."""

import asyncio
import gc
import os
import secrets
import socket
import tempfile
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from triage.errors import ConfigError

if TYPE_CHECKING:
    from triage.engine.engine import Engine


def serve(
    desk: Annotated[
        str | None,
        typer.Argument(metavar="[DESK]", help="The default desk: a key, or your own agent as MODULE:NAME."),
    ] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Run the service and its page."""
    gc.disable()  # Imports make no garbage, and a seventh of start-up goes on looking for it.
    import uvicorn

    from service.app import SERVED_DESK, build_engine
    from triage.desks import key_of
    from triage.savings.workers import warm_up
    from triage.settings import load_settings, slips

    port = _usable_port(host, port)
    settings = load_settings()
    engine = build_engine(settings, *([desk] if desk else []))
    if workers == 1 and "parking" in engine.desks:
        warm_up()
    default = engine.graph(key_of(desk) if desk else engine.default_desk)
    asyncio.run(_open_once(engine))
    if desk:
        os.environ[SERVED_DESK] = desk
    if default.desk.front and not default.has_llm:
        typer.echo(f"Warning: the {default.desk.key} desk can't answer until OPENAI_API_KEY is set")
    for slip in slips():
        typer.echo(f"Warning: {slip}")
    notice = " (the built-in model; no LLM is used)" if engine.model_name == "builtin" else ""
    typer.echo(f"Model: {engine.model_name}{notice}")
    if settings.operator_token is None:
        os.environ["TRIAGE_OPERATOR_TOKEN"] = secrets.token_hex(24)  # Every worker inherits it.
        typer.echo(f"Operator token: {os.environ['TRIAGE_OPERATOR_TOKEN']}")
    typer.echo(f"Serving on http://{host}:{port}")
    with ExitStack() as cleanup:
        if workers > 1:
            shared_metrics = tempfile.TemporaryDirectory(prefix="triage-metrics-")
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = cleanup.enter_context(shared_metrics)
        uvicorn.run(
            "service.app:worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=None,
            access_log=False,  # Its lines would hold session ids.
            server_header=False,
            timeout_keep_alive=75,
            timeout_worker_healthcheck=60,  # A busy worker is not a dead one.
        )


def _usable_port(host: str, port: int) -> int:
    """Refuse a taken port before announcing it, and turn port 0 into a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise ConfigError(
            f"Can't listen on {host}:{port}: {error.strerror}. Try --host or --port."
        ) from error


async def _open_once(engine: "Engine") -> None:
    """A bad file or database is reported here in one line, rather than by each worker as it crashes."""
    async with engine:
        pass
