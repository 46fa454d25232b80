"""What a desk file's session keeps between turns, and its notes within one."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from triage.desks.file.actions.fields import Value
from triage.desks.file.matching import Match
from triage.engine.context import Turn
from triage.engine.desk import Call
from triage.texts import Texts


class Form(BaseModel):
    """An action that is being filled in."""

    agent: str
    values: dict[str, Value] = {}
    tries: int = 0


class Attempt(BaseModel):
    """A call that hasn't succeeded. Whenever it is made again, it carries the same key."""

    key: str
    may_have_acted: bool = False


class Emergency(BaseModel):
    agent: str
    signs: list[str]
    """The word that names each danger sign, or an empty text where no word does."""
    case: str | None = None


class DeskState(BaseModel):
    form: Form | None = None
    attempts: dict[str, Attempt] = {}
    emergency: Emergency | None = None


@dataclass
class Work:
    match: Match | None = None
    is_certain: bool = False
    """Code takes this turn, even if there is an LLM."""
    has_raised_emergency: bool = False
    """There was none before this turn."""
    call: Call | None = None
    """What the message means to the open form."""
    confirmed: str | None = None
    """The name of the call that this message said yes to."""
    said: str | None = None
    """An action's own words, which end the turn."""
    notices: list[str] = field(default_factory=list)


DeskTurn = Turn[DeskState]


def work_of(turn: DeskTurn) -> Work:
    work: Work = turn.work
    return work


def texts_of(turn: DeskTurn) -> Texts:
    return Texts(Path(__file__).parent, turn.language)
