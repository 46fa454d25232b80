"""When a turn gives the conversation to a person, and what the user is told."""

import time

from triage.engine.run import Run
from triage.engine.sessions.store import Session

MISSES_BEFORE_A_PERSON = 3


def hand_over(run: Run, session: Session, reason: str) -> str:
    """Puts the session in the inbox if anyone is on duty, and gives the words for the user."""
    turn = run.turn
    turn.flag("human_requested")
    if not turn.settings.staffed:
        contact = turn.settings.contact
        return run.text("person.contact", contact=contact) if contact else run.text("person.nobody")
    session.waiting_since, session.waiting_reason, session.misses = time.time(), reason, 0
    turn.question, turn.suggestions = None, []
    if run.paused:
        run.paused = None
        run.chain.restart()  # It ends in a call that is never answered.
    return run.text("person.coming")


def after_the_agents(run: Run, session: Session, answer: str) -> str:
    if run.wants_person is not None:
        return hand_over(run, session, f"agent: {run.wants_person}")
    session.misses = session.misses + 1 if "not_understood" in run.turn.flags else 0
    if run.turn.settings.staffed and session.misses >= MISSES_BEFORE_A_PERSON:
        return hand_over(run, session, "not_understood")
    return answer
