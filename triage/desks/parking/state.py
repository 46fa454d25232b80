"""What the desk knows of a saver: within one session, and across sessions if asked."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from triage.engine.messages import causes
from triage.errors import InvalidInput
from triage.savings.catalog import MAX_RATE
from triage.savings.saver import MAX_ACCOUNTS, Answer, Saver

OutputFormat = Literal["standard", "short", "detailed", "json"]


class Preferences(BaseModel):
    """All that may be remembered. Sums of money and answers never are."""

    max_accounts: int | None = Field(None, ge=1, le=MAX_ACCOUNTS)
    min_rate: float | None = Field(None, ge=0, le=MAX_RATE)
    savings_banks: bool | None = None
    app_only: bool | None = None
    excluded_banks: list[str] | None = Field(None, max_length=200)
    output_format: OutputFormat | None = None


class OpenQuestion(BaseModel):
    fact: str
    worth: int
    products: list[str]
    """The ids of those that a plan would use a yes for."""


class Progress(BaseModel):
    wants_advice: bool = False
    question: OpenQuestion | None = None
    skips_questions: bool = False
    plans_are_current: bool = False
    shown: list[str] = []
    """The ids of the products in the last plans, the recommended plan's first."""
    nets: list[int] = []
    accounts_used: int | None = None
    """By the recommended plan."""
    supposed: dict[str, Any] = {}
    """The changes that the last turn only priced."""
    last_changes: dict[str, Any] = {}
    """Those that the last turn asked for, which the next message may correct in a word."""
    before: dict[str, Any] = {}
    """The values that the latest change replaced, until an answer follows it."""
    chosen_plan: int | None = None
    """The number of the plan whose steps or calculation the saver last asked for."""
    last_product: str | None = None
    remembered: dict[str, Any] = {}
    """The memory as it was last applied, so that only later changes to it are."""
    notice_given: bool = False
    catalog_revision: str | None = None


class Consultation(BaseModel):
    amount: int | None = None
    months: int | None = None
    max_accounts: int = 3
    answers: dict[str, Answer] = {}
    min_rate: float | None = None
    savings_banks: bool = True
    app_only: bool = False
    only_banks: list[str] = []
    excluded_banks: list[str] = []
    excluded_products: list[str] = []
    current_rate: float = 0.1
    last_opened_on: date | None = None
    existing: dict[str, int] = {}
    output_format: OutputFormat = "standard"
    progress: Progress = Progress()

    @property
    def is_ready(self) -> bool:
        return self.amount is not None and self.months is not None

    def saver(self) -> Saver:
        """Until the amount and the period are known, typical ones stand in, so that limits can be checked."""
        stated = self.model_dump(exclude={"output_format", "progress"}, exclude_none=True)
        try:
            return Saver.model_validate({"amount": 10_000_000, "months": 12} | stated)
        except ValidationError as error:
            raise InvalidInput(causes(error)) from error
