"""`triage replay`."""

import asyncio
from collections import Counter
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from service.commands.terminal import harmless
from triage.errors import InvalidInput

if TYPE_CHECKING:
    from triage.settings import Settings
    from triage.testing.replay.player import Play
    from triage.testing.replay.targets import Target


def replay(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Conversation files or folders.")],
    url: Annotated[str | None, typer.Option(help="A running service; by default, this process.")] = None,
    desk: Annotated[
        str | None, typer.Option(metavar="KEY", help="For files that name no desk. MODULE:NAME works too.")
    ] = None,
    interleave: Annotated[bool, typer.Option("--interleave", help="Play all the files at once.")] = False,
    copies: Annotated[int, typer.Option(min=1, max=100_000, help="Play N of each, all at once.")] = 1,
    loopback: Annotated[
        bool, typer.Option("--loopback", help="Use a scripted local provider, to show the chain of ids.")
    ] = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")
    ] = None,
) -> None:
    """Play conversation files. Exits 1 if an expectation fails, and 2 if a file is broken."""
    from triage.desks import key_of
    from triage.settings import load_settings, slips
    from triage.testing.replay import targets
    from triage.testing.replay.conversation import read_all
    from triage.testing.replay.junit import write_junit
    from triage.testing.replay.player import Player, prepare

    if url and loopback:
        raise InvalidInput("--loopback runs in this process, so it can't go with --url")
    conversations, settings = read_all(files), load_settings()
    for slip in slips():
        _notify(slip)

    async def run() -> list["Play"]:
        opening = targets.at_url(url, settings, _notify) if url else _here(settings, desk, loopback)
        async with opening as target:
            plays = prepare(conversations, target, desk and key_of(desk), copies)
            if interleave or copies > 1:
                done = 0
                async for _ in Player(target).interleaved(plays):
                    done += 1
                    if done * 10 // len(plays) > (done - 1) * 10 // len(plays):
                        _notify(f"{done:,} of {len(plays):,} conversations played and read back")
            else:
                async for play in Player(target, _show).in_order(plays):
                    sessions = [f"session {session.id}" for session in play.sessions]
                    _show("\n" + " · ".join([play.outcome, *sessions]) + "\n")
            return plays

    plays = asyncio.run(run())
    failed = _sum_up(plays)
    if junit:
        write_junit(plays, junit)
    if failed:
        raise typer.Exit(1)


def _here(settings: "Settings", desk: str | None, loopback: bool) -> AbstractAsyncContextManager["Target"]:
    from triage.desks import load_desks
    from triage.testing.replay.targets import in_process

    named = [desk] if desk and ":" in desk else []
    scripted = None
    if loopback:
        from triage.desks.parking.rehearsal import script

        scripted = ("parking", script)
    return in_process(settings, lambda chosen: load_desks(chosen, *named).values(), scripted)


def _sum_up(plays: list["Play"]) -> int:
    notes = Counter(f"✗ {play.conversation.path}: {each}" for play in plays for each in play.failures)
    notes.update(f"- {play.conversation.path}: skipped: {play.skipped}" for play in plays if play.skipped)
    for note, count in notes.items():
        _show(note + f" ({count:,} times)" * (count > 1))
    outcomes = Counter(play.outcome for play in plays)
    _show(", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in ("passed", "failed", "skipped")))
    return outcomes["failed"]


def _show(line: str) -> None:
    stands_out = line.startswith(("\n>", "──"))
    typer.secho(harmless(line), fg="red" if line.startswith("✗") else None, bold=stands_out or None)


def _notify(line: str) -> None:
    typer.secho(harmless(line), dim=True, err=True)
