"""Looking things up, and the saver's memory."""

from typing import Literal

from triage.desks.parking import words
from triage.desks.parking.notes import CHECKED, notes
from triage.desks.parking.state import Consultation, Preferences
from triage.desks.parking.tools import products
from triage.desks.parking.tools.request import edited, keep
from triage.desks.parking.visit import Paragraph, Visit
from triage.desks.parking.words import explanations
from triage.engine.desk import Call
from triage.errors import InvalidInput

# The notes that a plan has something to add to.
_ABOUT_A_PLAN = ("tiers", "protection", "tax", "accrual", "combined_tax", "bonus_ends", "english")


async def look_up(visit: Visit, topics: list[str] | None = None, names: list[str] | None = None) -> Paragraph:
    """The desk's notes on general questions, and the terms of products, with why a plan leaves one out.

    Args:
        names: Products or banks, as the saver names them.
    """
    paragraphs = [await _note(visit, topic) for topic in topics or []]
    paragraphs += products.describe(visit, names or [])
    return Paragraph("\n\n".join(paragraphs))


async def _note(visit: Visit, topic: str) -> str:
    say, library = visit.say, notes(visit.turn.language)
    if topic not in library:
        raise InvalidInput(f"there is no note on that; the topics are {', '.join(library)}", code="no_note")
    lines = [library[topic].text]
    if visit.progress.plans_are_current and topic in _ABOUT_A_PLAN:
        lines += explanations.for_a_note(topic, await visit.advice(), visit.catalog, say)
    if visit.progress.plans_are_current and topic in ("variable_rate", "policy_rate"):
        visit.suggest("rates_fall", Call("what_if", {"rates_move_by": -0.5}))
    return "\n".join([*lines, say("notes.source", source=library[topic].source, date=CHECKED)])


async def manage_memory(
    visit: Visit, action: Literal["remember", "show", "forget"], only: list[str] | None = None
) -> Paragraph:
    """Only when plainly asked: keep the present preferences for next time, show what is kept, or erase it.

    Args:
        only: With forget, just these preferences; null for everything.
    """
    text = _forget(visit, only or []) if action == "forget" else _keep_or_show(visit, action)
    return Paragraph(text, is_verbatim=action != "show")


def _forget(visit: Visit, only: list[str]) -> str:
    memory = visit.turn.memory
    if memory.id is None:
        return visit.say("memory.empty")
    if not only:
        memory.forget()
        return visit.say("memory.forgotten")
    memory.remember(dict.fromkeys(only))
    visit.progress.remembered = memory.values
    keep(visit, edited(visit, dict.fromkeys(only))[0])
    left = _remembered(visit)
    return visit.say("memory.forgotten_some" if left else "memory.forgotten", facts=left)


def _keep_or_show(visit: Visit, action: str) -> str:
    memory = visit.turn.memory
    if action == "remember":
        stated = visit.state.model_dump(
            mode="json", include=set(Preferences.model_fields), exclude_defaults=True
        )
        if not visit.state.max_accounts:  # True of one plan only, whose accounts are all open.
            del stated["max_accounts"]
        memory.remember(dict.fromkeys(memory.values) | stated)
        visit.progress.remembered = memory.values
    if kept := _remembered(visit):
        return visit.say(f"memory.{action}", facts=kept)
    return visit.say("memory.nothing_yet" if action == "remember" else "memory.empty")


def _remembered(visit: Visit) -> str:
    return ", ".join(words.facts(Consultation(**visit.turn.memory.values), visit.catalog, visit.say))
