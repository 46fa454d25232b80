"""When a turn gives the conversation to a person, and what the user is told."""

import time
from typing import Any

from triage.engine.context import Turn
from triage.engine.people import TEXTS
from triage.engine.run import Run
from triage.engine.sessions.store import Session
from triage.language.person import asks_for_a_person
from triage.texts import Texts

MISSES_BEFORE_A_PERSON = 3


def is_asked_for(turn: Turn[Any]) -> bool:
    """A typed change isn't read, and a question's own choice may well be "Manager"."""
    is_an_answer = turn.asked is not None and turn.message in turn.asked.choices
    return turn.set is None and not is_an_answer and asks_for_a_person(turn.message)


def hand_over(run: Run, session: Session, reason: str) -> str:
    """Puts the session in the inbox if anyone is on duty, and gives the words for the user."""
    turn, texts = run.turn, Texts(TEXTS, run.turn.language)
    turn.flag("human_requested")
    if not turn.settings.staffed:
        return texts("contact", contact=turn.settings.contact) if turn.settings.contact else texts("nobody")
    session.waiting_since = session.unanswered_since = time.time()
    session.waiting_reason, session.misses = reason, 0
    turn.question, turn.suggestions = None, []
    if run.paused:
        run.paused = None
        run.chain.restart()  # It ends in a call that is never answered.
    return texts("coming")


def after_the_agents(run: Run, session: Session, answer: str) -> str:
    if run.wants_person is not None:
        return hand_over(run, session, f"agent: {run.wants_person}")
    session.misses = session.misses + 1 if "not_understood" in run.turn.flags else 0
    if run.turn.settings.staffed and session.misses >= MISSES_BEFORE_A_PERSON:
        apology = Texts(TEXTS, run.turn.language)("not_understood")
        return f"{apology} {hand_over(run, session, 'not_understood')}"
    return answer
