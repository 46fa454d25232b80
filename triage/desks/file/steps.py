"""The steps that code takes on a desk file: always those that are certain, and with no LLM all the others."""

import re

from triage.desks.file import urgency
from triage.desks.file.actions.dialogue import Dialogue
from triage.desks.file.answers import Answers, filled, paragraphs, passage_text
from triage.desks.file.matching import Match
from triage.desks.file.schema import FRONT_DESK, DeskFile
from triage.desks.file.state import DeskTurn, Emergency, texts_of, work_of
from triage.engine.desk import Call, HandOff, Say, Step

_REMEMBER = r"(?is)(?:remember|기억해 ?줘?)[ :]+([\w-]+) *[=:] *(.+)|([\w-]+) *[=:] *(.+?) +기억해.{0,5}"


def remembering(turn: DeskTurn) -> Step | None:
    """`remember branch = Busan`."""
    if not (asked := re.fullmatch(_REMEMBER, turn.message)):
        return None
    if result := turn.results.get("remember"):
        return Say(result if result.startswith("Error") else texts_of(turn)("remembered", what=result))
    return Call("remember", {"key": asked[1] or asked[3], "value": asked[2] or asked[4]})


def in_an_emergency(turn: DeskTurn, emergency: Emergency, file: DeskFile) -> Step:
    if turn.agent != emergency.agent:
        return HandOff(emergency.agent, "urgent")
    match = work_of(turn).match
    is_its_own = match and not turn.handoffs and match.agent in (None, emergency.agent)
    passage = passage_text(turn, match.passage) if match and match.passage and is_its_own else ""
    return Say(paragraphs(filled(turn, urgency.reply(turn, emergency, file.agents[turn.agent])), passage))


def to_the_form(turn: DeskTurn, call: Call, file: DeskFile) -> Step | None:
    """Make the call at the specialist whose form is open. None if the file allows no way back there."""
    agent = turn.state.form.agent if turn.state.form else turn.agent
    if turn.agent == agent:
        return call
    hop = _next_hop(file, turn.agent, agent)
    return HandOff(hop, "answers its question") if hop else None


def by_the_match(turn: DeskTurn, match: Match, file: DeskFile, dialogue: Dialogue, answers: Answers) -> Step:
    if match.agent and (hop := _next_hop(file, turn.agent, match.agent)):
        return HandOff(hop, "fits the examples")
    if turn.agent in dialogue.actions and not match.passage:
        call = dialogue.first_step(turn, turn.agent)
        # Another order number is another request, but only a yes may then make it happen.
        table = dialogue.actions[turn.agent].table
        is_another = call.arguments and match.agent is None and (table.confirm or not table.has_effect)
        if match.agent == turn.agent or is_another:
            return call
    if match.is_off_subject and not turn.handoffs and _next_hop(file, turn.agent, FRONT_DESK):
        return HandOff(FRONT_DESK, "fits nobody")
    return Say(answers.answer(turn, match))


def _next_hop(file: DeskFile, here: str, target: str) -> str | None:
    """Straight there if that is allowed, else by way of the front desk, else nowhere."""

    def is_allowed(start: str, end: str) -> bool:
        return start != end and ((keys := file.handoffs_of(start)) is None or end in keys)

    if is_allowed(here, target):
        return target
    if here != target and is_allowed(here, FRONT_DESK) and is_allowed(FRONT_DESK, target):
        return FRONT_DESK
    return None
