"""`triage doctor`."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import typer

from service.commands.terminal import harmless
from triage.errors import TriageError

if TYPE_CHECKING:
    from triage.engine.doctor import Finding
    from triage.settings import Settings

_COLOURS = {"passed": "green", "warning": "yellow", "failed": "red"}


def doctor() -> None:
    """Check the settings, the desks, the catalog, the store and a short live conversation."""
    for name in ("openai", "triage"):  # The findings say it better.
        logging.getLogger(name).addHandler(logging.NullHandler())
    if not asyncio.run(_report()):
        raise typer.Exit(1)


async def _report() -> bool:
    healthy = True
    async for finding in _findings():
        verdict = typer.style(f"{finding.verdict:8}", fg=_COLOURS[finding.verdict])
        typer.echo(f"{verdict}{finding.subject}: {harmless(finding.detail)}")
        healthy &= finding.verdict != "failed"
    return healthy


async def _findings() -> AsyncIterator["Finding"]:
    from triage.engine.doctor import Finding, check_service, check_settings
    from triage.settings import load_settings

    try:
        settings = load_settings()
    except TriageError as error:
        yield Finding("settings", "failed", str(error))
        return
    for finding in (*check_settings(settings), _desks(settings), _catalog(settings)):
        yield finding
    async for finding in check_service(settings):
        yield finding


def _desks(settings: "Settings") -> "Finding":
    from triage.desks import load_desks
    from triage.engine.doctor import Finding

    try:
        return Finding("desks", "passed", ", ".join(load_desks(settings)))
    except TriageError as error:
        return Finding("desks", "failed", str(error))


def _catalog(settings: "Settings") -> "Finding":
    from triage.engine.doctor import Finding
    from triage.savings.law import STALE_AFTER_DAYS
    from triage.savings.live import LiveCatalog

    try:
        catalog = LiveCatalog(settings.catalog).current()
    except TriageError as error:
        return Finding("catalog", "failed", str(error))
    age = (settings.date() - catalog.as_of).days
    detail = f"{len(catalog.products)} products, the newest as of {catalog.as_of} ({age} days ago)"
    if stale := sum(product.is_stale(settings.date()) for product in catalog.products):
        advice = f"{stale} are over {STALE_AFTER_DAYS} days old: renew them with `triage catalog import`"
        return Finding("catalog", "warning", f"{detail}; {advice}")
    return Finding("catalog", "passed", detail)
