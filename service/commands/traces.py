"""`triage traces`."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from service.commands.terminal import harmless
from triage.engine.tracing.flags import Flag
from triage.errors import InvalidInput

LISTED = 20


def traces(
    session: Annotated[str | None, typer.Argument(help="An id, or its start: draws that session.")] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only sessions with a flag.")] = False,
    flag: Annotated[Flag | None, typer.Option(help="Only sessions with this flag.")] = None,
    desk: Annotated[str | None, typer.Option(metavar="KEY", help="Only this desk's.")] = None,
    agent: Annotated[str | None, typer.Option(metavar="KEY", help="Only those this agent was in.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Only those active since: 24h, 7d, today or a date.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Only those begun by then.")] = None,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only those in which a user or a person wrote this.")
    ] = None,
    in_answers: Annotated[bool, typer.Option("--in-answers", help="Search the agents' answers too.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help="The latest N: by default 20, 1,000 for --summary, and all for --json."),
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Sum the sessions up.")] = False,
    json: Annotated[bool, typer.Option("--json", help="JSON Lines: a session a line.")] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write SESSION as a conversation file.")
    ] = None,
) -> None:
    """Review the recorded sessions and their handoffs."""
    from pydantic import ValidationError

    from triage.desks import key_of
    from triage.engine.sessions.finding import Filter
    from triage.engine.tracing import drawing, review
    from triage.settings import load_settings
    from triage.testing.replay.export import write_conversation
    from triage.validation import causes

    if export and not session:
        raise InvalidInput("--export needs a session: triage traces SESSION --export FILE")
    if summary and session:
        raise InvalidInput("--summary sums up many sessions: leave SESSION out")
    try:
        wanted = Filter(
            flagged=flagged,
            flag=flag,
            desk=desk and key_of(desk),
            agent=agent,
            since=since,
            until=until,
            search=search,
            in_answers=in_answers,
        )
    except ValidationError as error:
        raise InvalidInput(f"--{causes(error)}") from None
    settings = load_settings()

    async def run() -> None:
        async with review.opened(settings.database_url) as database:
            if session and export:
                write_conversation(await review.session(database, session), export, settings.today)
                _show([f"Wrote {export}. Correct its expectations, then: triage replay {export}"])
            elif session:
                found = await review.session(database, session)
                _show([drawing.as_json(found)] if json else drawing.tree(found))
            elif summary:
                found = await review.summary(database, wanted, limit or review.SUMMARY_SESSIONS)
                _show([drawing.as_json(found)] if json else drawing.summed_up(found))
            else:
                count, most = 0, limit or (None if json else LISTED)
                async for found in review.sessions(database, wanted, most):
                    _show([drawing.as_json(found)] if json else drawing.listed(found))
                    count += 1
                if not json and count in (0, most):
                    _show([f"The latest {count}; --limit shows more." if count else "No sessions found."])

    asyncio.run(run())


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        typer.secho(harmless(line), fg="yellow" if "⚑" in line else None)
