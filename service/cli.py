"""The `triage` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import typer

from service.commands import catalog, chat, doctor, plan, replay, serve, traces
from service.commands.terminal import harmless
from triage.errors import TriageError

app = typer.Typer(
    help="A handoff-based chat service.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve.serve)
app.command()(chat.chat)
app.command()(replay.replay)
app.command()(traces.traces)
app.add_typer(catalog.app, name="catalog")
app.command()(plan.plan)
app.command()(doctor.doctor)


def main() -> None:
    try:
        app(prog_name="triage")
    except TriageError as error:
        typer.echo(f"Error: {harmless(error)}", err=True)
        raise SystemExit(2) from None
