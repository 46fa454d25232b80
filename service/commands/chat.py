"""`triage chat`."""

import asyncio
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from service.commands.terminal import harmless
from triage.errors import InvalidInput, Unavailable

if TYPE_CHECKING:
    from triage.engine.messages import Reply


def chat(
    desk: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="A key, or MODULE:NAME. By default the memory's desk, or parking."),
    ] = None,
    memory: Annotated[str | None, typer.Option(metavar="ID", help="Start from what is remembered.")] = None,
) -> None:
    """Talk to a desk in the terminal. /reset starts over; /quit or Ctrl-D ends."""
    from service.app import build_engine
    from triage.desks import key_of
    from triage.settings import load_settings, slips

    engine = build_engine(load_settings(), *([desk] if desk else []))
    # The loop runs only during a turn, so Ctrl-C at the prompt needs no care.
    with asyncio.Runner() as runner:
        runner.run(engine.__aenter__())
        try:
            usual = runner.run(engine.memory(memory))["desk"] if memory else engine.default_desk
            desk = engine.graph(key_of(desk or usual)).desk.key
            notice = (
                "an LLM writes some answers, marked AI" if engine.graph(desk).has_llm else "no LLM is used"
            )
            typer.secho("\n".join([*slips(), f"{desk} · model {engine.model_name}: {notice}"]), dim=True)
            session_id = None
            for line in _lines():
                try:
                    if line == "/reset":
                        session_id = session_id and runner.run(engine.reset(session_id))["session_id"]
                        typer.secho("A new session starts.", dim=True)
                        continue
                    reply = runner.run(engine.chat(line, session_id=session_id, desk=desk, memory_id=memory))
                except (InvalidInput, Unavailable) as error:
                    typer.secho(harmless(error), fg="red", err=True)
                else:
                    _show(reply, memory)
                    session_id, memory = reply.session_id, reply.memory_id
        finally:
            runner.run(engine.__aexit__())


def _lines() -> Iterator[str]:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "").strip()
        except EOFError:
            return
        if line in ("/quit", "/exit"):
            return
        if line:
            yield line


def _show(reply: "Reply", memory_before: str | None) -> None:
    path = [handoff["from"] for handoff in reply.handoffs] + [reply.agent]
    typer.secho(harmless(f"[{' → '.join(path)}]" + " AI" * reply.ai_generated), dim=True)
    typer.echo(harmless(reply.answer))
    for suggestion in reply.suggestions:
        typer.secho(harmless(f"  → {suggestion}"), dim=True)
    typer.echo()
    if reply.memory_id and reply.memory_id != memory_before:
        typer.secho(f"Next time: triage chat --memory {reply.memory_id}\n", dim=True)
