"""What a saver asks for and has told us."""

from datetime import date
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, StrictInt, model_validator

from triage.errors import InvalidInput
from triage.savings import law
from triage.savings.catalog import MAX_RATE
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS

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
    excluded_banks: tuple[str, ...] = ()
    excluded_products: tuple[str, ...] = ()  # Their ids.

    def __hash__(self) -> int:
        return hash((self.amount, self.months, self.assume, frozenset(self.answers.items())))

    def answering(self, fact: str, answer: Answer) -> Self:
        return self.model_copy(update={"answers": {**self.answers, fact: answer}})

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        _check("amount", self.amount, 1, MAX_AMOUNT)
        _check("months", self.months, 1, MAX_MONTHS)
        _check("max_accounts", self.max_accounts, 1, MAX_ACCOUNTS)
        _check("opening_gap_days", self.opening_gap_days, 0, MAX_GAP_DAYS)
        _check("current_rate", self.current_rate, 0, MAX_RATE)
        _check("min_rate", self.min_rate or 0, 0, MAX_RATE)
        for won in self.existing.values():
            _check("existing", won, 0, MAX_AMOUNT)
        if self.current_rate != round(self.current_rate, 4):
            raise InvalidInput("current_rate may have at most four decimals", code="current_rate_too_precise")
        return self


def _check(name: str, value: int | Decimal, least: int, most: int) -> None:
    if value < least:
        floor = "be more than zero" if least else "not be negative"
        raise InvalidInput(f"{name} must {floor}", code=f"{name}_too_small")
    if value > most:
        raise InvalidInput(f"{name} must be at most {most:,}", code=f"{name}_too_large")
