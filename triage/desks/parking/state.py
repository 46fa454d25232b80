"""What the desk knows of a saver: within one session, and across sessions if asked."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from triage.engine.desk import Call
from triage.savings.calculator import Rival
from triage.savings.catalog import MAX_RATE
from triage.savings.edits import Undo
from triage.savings.plans import Step
from triage.savings.progress import Pinned
from triage.savings.request import MAX_ACCOUNTS, Request, Saver

OutputFormat = Literal["standard", "short", "detailed", "json"]
PLAN_NUMBERS = {1: "single", 2: "split", 3: "switch"}
Circumstance = Literal["couple", "minor", "tax_free"]


class Preferences(BaseModel):
    """All that may be remembered. Sums of money and answers never are."""

    max_accounts: int | None = Field(None, ge=1, le=MAX_ACCOUNTS)
    min_rate: float | None = Field(None, ge=0, le=MAX_RATE)
    savings_banks: bool | None = None
    app_only: bool | None = None
    branch_only: bool | None = None
    excluded_banks: list[str] | None = Field(None, max_length=200)
    output_format: OutputFormat | None = None


class OpenQuestion(BaseModel):
    fact: str
    worth: int
    products: list[str]
    """The ids of those that a plan would use a yes for."""


class ShownPlans(BaseModel):
    """The last plans, pinned to their dates, so that they can be followed when the rates have moved on."""

    made_on: date
    request: dict[str, Any]
    """The fields that differ from their defaults."""
    plans: dict[str, Pinned]
    """By key: a plan's kind, or `starred` for a recommended plan that is none of the three."""
    nets: dict[str, int]
    chosen: str
    accounts: dict[str, tuple[str, str]]
    """Each account's bank and name, by id."""

    @property
    def followed(self) -> Pinned:
        return self.plans[self.chosen]

    @property
    def saver(self) -> Saver:
        return Saver.model_validate(self.request)


class EarlierPlan(BaseModel):
    """The plan that a change of limits or answers replaced, to say what the change cost."""

    net: int
    steps: tuple[Step, ...]


class Progress(BaseModel):
    """Where the conversation stands."""

    wants_advice: bool = False
    question: OpenQuestion | None = None
    skips_questions: bool = False
    has_a_new_deadline: bool = False
    """It came after the questions were skipped, and the limit matters too much not to be asked about."""
    plans_are_current: bool = False
    pinned: ShownPlans | None = None
    earlier_plan: EarlierPlan | None = None
    chosen_plan: int | None = None
    """The number of a plan that was picked in the first release, which pinned none."""
    undo: Undo = []
    rival: tuple[Rival, float] | None = None
    """A rate that the saver asked about before there was a plan to set against it."""
    keeps_all_on_call: bool = False
    """Said before the amount was known."""

    looked_up_amount: int | None = None
    """The sum of the last ranking or calculation, which the next one keeps while the request has none."""
    looked_up_rate: float | None = None
    shown: list[str] = []
    """The ids of the products last listed, which "the second one" counts."""
    last_product: str | None = None
    accounts_used: int | None = None
    """By the recommended plan, which "one more" counts from."""
    suggested: dict[str, list[Call]] = {}
    """What each recent suggestion does, so that it needs no reading."""
    rates_told: dict[str, list[float]] = {}
    """The average rates that tools worked out, by product id, which an LLM may repeat."""
    llm_asked: bool = False
    """The last answer held a question of the LLM's own."""

    last_seen_on: date | None = None
    remembered: dict[str, Any] = {}
    """The memory as it was last applied, so that only later changes to it are."""
    notice_given: bool = False
    catalog_revision: str | None = None


class Consultation(Request):
    model_config = ConfigDict(frozen=False)

    circumstances: tuple[Circumstance, ...] = ()
    output_format: OutputFormat = "standard"
    progress: Progress = Progress()

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        """The first release had no undo stack: it took back its last change, and then answer after answer."""
        progress = stored.get("progress") if isinstance(stored, dict) else None
        if not isinstance(progress, dict) or "before" not in progress:
            return stored
        answers = list(stored.get("answers", {}).items())
        undo: Undo = [{"answers": dict(answers[:count])} for count in range(len(answers))]
        if last := {name: old for name, old in progress["before"].items() if name in Request.model_fields}:
            undo.append(last)
        return stored | {"progress": progress | {"undo": undo}}

    @property
    def is_shared(self) -> bool:
        """A couple's lump sum is planned by halves. Flows and held accounts are somebody's own."""
        return "couple" in self.circumstances and not (self.flows or self.held)

    def to_plan(self) -> Saver:
        saver = self.saver()
        if self.is_shared:
            sums = {"amount": saver.amount, "on_call": saver.on_call}
            return saver.model_copy(update={name: won - won // 2 for name, won in sums.items()})
        return saver
