"""An emergency begins when a message fits an urgent specialist, and holds until it is plainly withdrawn."""

from collections.abc import Mapping

from triage.desks.file.matching import Match
from triage.desks.file.phrases import withdraws_an_emergency
from triage.desks.file.schema import FRONT_DESK, AgentTable
from triage.desks.file.state import DeskTurn, Emergency, work_of
from triage.engine.desk import worded
from triage.language.words import keywords

_MOST_SIGNS = 20


def update(turn: DeskTurn, match: Match, urgent: Mapping[str, AgentTable]) -> None:
    """Begin, continue or end the session's emergency."""
    state, work = turn.state, work_of(turn)
    if state.emergency and state.emergency.agent not in urgent:
        state.emergency = None
    if turn.agent in urgent and not state.emergency:
        state.emergency = Emergency(agent=turn.agent, signs=[""])

    # "Not an emergency" outweighs a mere resemblance to one, but never a danger sign.
    if state.emergency and not match.signs and _is_withdrawn(turn, match, state.emergency, urgent):
        state.emergency = None
        if match.agent is None or match.agent in urgent:
            match.agent = FRONT_DESK
        match.passage, match.hits = None, []
        work.is_certain = True
    elif match.agent and match.agent in urgent and not (match.is_exact and state.emergency):
        _raise(turn, match.agent, match)
        work.is_certain = True


def raise_by_handoff(turn: DeskTurn) -> None:
    """The LLM saw an emergency that the examples didn't."""
    _raise(turn, turn.agent, Match())
    work_of(turn).is_certain = True


def reply(turn: DeskTurn, emergency: Emergency, agent: AgentTable) -> str:
    case = agent.cases.get(emergency.case or "")
    return worded(case.reply if case else agent.reply, turn.language)


def _raise(turn: DeskTurn, agent: str, match: Match) -> None:
    """A case's reply is given only while every sign so far belongs to that case."""
    earlier = turn.state.emergency
    work_of(turn).has_raised_emergency = earlier is None
    cases = {case for case, _ in match.signs}
    signs = [next(iter(keywords(found)), "") for _, found in match.signs] or [""]
    if earlier and earlier.agent == agent:
        cases.add(earlier.case)
        signs = [*earlier.signs, *signs]
    case = cases.pop() if len(cases) == 1 else None
    turn.state.emergency = Emergency(agent=agent, signs=list(dict.fromkeys(signs))[:_MOST_SIGNS], case=case)
    turn.state.form = None


def _is_withdrawn(
    turn: DeskTurn, match: Match, emergency: Emergency, urgent: Mapping[str, AgentTable]
) -> bool:
    """In so many words, or by denying every sign and turning to another specialist."""
    if withdraws_an_emergency(turn.message):
        return True
    denied = keywords(" ".join(match.ignored))
    are_all_denied = all(sign in denied for sign in emergency.signs)
    return are_all_denied and match.agent not in (None, FRONT_DESK, *urgent)
