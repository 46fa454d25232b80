"""What a saver asks for and has told us."""

from datetime import date
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, StrictInt, model_validator

from triage.savings import law
from triage.savings.catalog import MAX_RATE
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS, check_range, check_rate

MAX_ACCOUNTS = 10
MAX_GAP_DAYS = 250

Answer = Literal["yes", "no", "unsure"]


class Saver(BaseModel):
    """Values out of range raise `InvalidInput`, coded `FIELD_too_small` or `FIELD_too_large`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    amount: StrictInt
    months: StrictInt
    assume: Literal["none", "all"] = "none"  # For the facts that `answers` leaves open.
    answers: dict[str, Answer] = {}
    max_accounts: StrictInt = 3
    opening_gap_days: StrictInt = law.OPENING_GAP_DAYS
    protected: bool = True
    current_rate: Decimal = Decimal("0.1")
    last_opened_on: date | None = None
    existing: dict[str, StrictInt] = {}  # Won already held, by bank.
    min_rate: Decimal | None = None
    savings_banks: bool = True
    app_only: bool = False
    only_banks: tuple[str, ...] = ()  # Empty for any.
    excluded_banks: tuple[str, ...] = ()
    excluded_products: tuple[str, ...] = ()  # Their ids.

    def __hash__(self) -> int:
        return hash((self.amount, self.months, self.assume, frozenset(self.answers.items())))

    def answering(self, fact: str, answer: Answer) -> Self:
        return self.model_copy(update={"answers": {**self.answers, fact: answer}})

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        check_range("amount", self.amount, 1, MAX_AMOUNT)
        check_range("months", self.months, 1, MAX_MONTHS)
        check_range("max_accounts", self.max_accounts, 1, MAX_ACCOUNTS)
        check_range("opening_gap_days", self.opening_gap_days, 0, MAX_GAP_DAYS)
        check_rate("current_rate", self.current_rate)
        check_range("min_rate", self.min_rate or 0, 0, MAX_RATE)
        for won in self.existing.values():
            check_range("existing", won, 0, MAX_AMOUNT)
        return self
