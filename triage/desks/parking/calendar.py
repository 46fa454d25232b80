"""A saver's plan as a calendar file."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.state import Consultation
from triage.desks.parking.words.steps import step_text
from triage.errors import NotFound
from triage.savings.ical import Event, calendar_file
from triage.texts import Language


def plan_calendar(
    state: Mapping[str, Any], plan: str | None, language: Language, *, key: str, today: date
) -> bytes:
    """Every step of the plan with this key, or of the chosen one, and its last day."""
    pinned, say = Consultation.model_validate(state).progress.pinned, words.texts(language)
    if pinned is None or (plan or pinned.chosen) not in pinned.plans:
        raise NotFound("This session has no such plan: ask for plans first.", code="no_plan")
    chosen, check = pinned.plans[plan or pinned.chosen], say("steps.check_rate")
    events = [Event(step.on, step_text(step, pinned.accounts, say), check) for step in chosen.steps]
    events.append(Event(chosen.ends_on, say("steps.end")))
    return calendar_file(events, name=say("title"), key=key, today=today)
