"""What a saver asks for and has told us. Each field is declared here, and nowhere else."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    StrictInt,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from triage.errors import InvalidInput
from triage.savings import law
from triage.savings.catalog import MAX_RATE
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS, check_range, check_rate

MAX_ACCOUNTS = 10
MAX_GAP_DAYS = 250
MAX_FLOWS = 24
MAX_HELD = 10

Answer = Literal["yes", "no", "unsure"]
Percent = Annotated[Decimal, PlainSerializer(float, when_used="json"), WithJsonSchema({"type": "number"})]

_PREFERENCE = "preference"  # Marks a field that may be remembered. Sums of money and answers never are.


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Flow(_Value):
    """Money that comes in or goes out through the present account."""

    on: date
    amount: StrictInt = Field(description="Won: positive comes in, negative goes out.")
    monthly: bool = Field(default=False, description="Repeats on this day of each month until the end.")

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        check_range("flow_amount", abs(self.amount), 1, MAX_AMOUNT)
        return self


class Held(_Value):
    """An account that is already open. Give product_id, or the rate of one that the catalog lacks."""

    product_id: str | None = None
    rate: Percent | None = None
    bank: str | None = Field(default=None, max_length=200, description="Only with rate: where it is.")
    amount: StrictInt = Field(description="Won in it on the first day; 0 if it is empty.")
    opened_on: date | None = None
    limited: bool = Field(default=False, description="It still lets out only 1,000,000 won a day.")

    @model_validator(mode="after")
    def _is_one_account(self) -> Self:
        if (self.product_id is None) == (self.rate is None) or (self.product_id and self.bank):
            raise InvalidInput(
                "held: give either product_id, or rate and perhaps bank", code="held_needs_product_or_rate"
            )
        check_range("held_amount", self.amount, 0, MAX_AMOUNT)
        check_rate("held_rate", self.rate or Decimal(0))
        return self


class Request(_Value):
    """What a saver wants, as far as it is known. Money is whole won, and rates are annual percent."""

    amount: StrictInt | None = Field(
        default=None, description="All the money on the first day, held balances included."
    )
    months: StrictInt | None = Field(default=None, description="The period, when no last day is given.")
    ends_on: date | None = Field(default=None, description="The day on which the money is needed.")
    starts_on: date | None = Field(default=None, description="The day the money is there, if not today.")
    flows: tuple[Flow, ...] = Field(default=(), description="Money in or out during the period.")
    held: tuple[Held, ...] = Field(default=(), description="Accounts already open, empty ones too.")
    all_at_once: bool | None = Field(
        default=None,
        validate_default=True,
        description="All the money can be sent on the last day. By default, true with ends_on.",
    )
    on_call: StrictInt = Field(default=0, description="Won that can be sent on any day.")
    current_rate: Percent = Field(default=Decimal("0.1"), description="What money outside `held` earns now.")
    last_opened_on: date | None = Field(default=None, description="When an account was last opened anywhere.")
    existing: dict[str, StrictInt] = Field(
        default={}, description="Won by bank that is no part of `amount`, but uses up deposit protection."
    )

    answers: dict[str, Answer] = Field(default={}, description="Whether the saver meets each fact, by id.")
    assume: Literal["none", "all"] = Field(
        default="none", description="For facts that `answers` leaves open."
    )

    max_accounts: Annotated[StrictInt, _PREFERENCE] = Field(
        default=3, description="The most accounts to open."
    )
    min_rate: Annotated[Percent | None, _PREFERENCE] = Field(default=None, description="The least rate.")
    savings_banks: Annotated[bool, _PREFERENCE] = Field(default=True, description="False: no savings banks.")
    app_only: Annotated[bool, _PREFERENCE] = Field(default=False, description="Only accounts opened by app.")
    branch_only: Annotated[bool, _PREFERENCE] = Field(
        default=False, description="Only accounts that a branch can open."
    )
    excluded_banks: Annotated[tuple[str, ...], _PREFERENCE] = Field(
        default=(), description="Institutions to leave out."
    )
    only_banks: tuple[str, ...] = Field(default=(), description="Use no institutions but these, if any.")
    excluded_products: tuple[str, ...] = Field(default=(), description="Ids of products to leave out.")
    protected: bool = Field(default=True, description="Stay within deposit protection.")
    opening_gap_days: StrictInt = Field(
        default=law.OPENING_GAP_DAYS, description="Business days between two new accounts."
    )

    @property
    def missing(self) -> tuple[Literal["amount", "months"], ...]:
        """What must still be asked before there can be a plan."""
        missing: list[Literal["amount", "months"]] = []
        if self.amount is None:
            missing.append("amount")
        if self.months is None and self.ends_on is None:
            missing.append("months")
        return tuple(missing)

    def saver(self) -> "Saver":
        """The whole request. Raises `InvalidInput` while something is `missing`."""
        if self.amount is None:
            raise InvalidInput("give the amount", code="amount_missing")
        values = {name: getattr(self, name) for name in Request.model_fields}
        if self.ends_on:
            values["months"] = None  # In a conversation it only repeats the dates.
        return Saver(**values)

    def answering(self, fact: str, answer: Answer) -> Self:
        return self.model_copy(update={"answers": {**self.answers, fact: answer}})


class Saver(Request):
    """A request with its amount and period.

    Values out of range raise `InvalidInput`, coded `FIELD_too_small` or `FIELD_too_large`.
    """

    amount: StrictInt = Field(description=Request.model_fields["amount"].description)

    def __hash__(self) -> int:
        return hash((self.amount, self.months, self.ends_on, self.assume, frozenset(self.answers.items())))

    @property
    def has_deadline(self) -> bool:
        """Some of the money must be ready to send on a given day, or on any."""
        return bool(self.all_at_once or self.on_call or any(flow.amount < 0 for flow in self.flows))

    @field_validator("all_at_once")
    @classmethod
    def _a_last_day_is_a_deadline(cls, stated: bool | None, info: ValidationInfo) -> bool:
        return info.data.get("ends_on") is not None if stated is None else stated

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        money_comes_in = any(flow.amount > 0 for flow in self.flows)
        check_range("amount", self.amount, 0 if money_comes_in else 1, MAX_AMOUNT)
        if self.months is not None:
            check_range("months", self.months, 1, MAX_MONTHS)
        elif self.ends_on is None:
            raise InvalidInput("give the period, as months or ends_on")
        check_range("on_call", self.on_call, 0, MAX_AMOUNT)
        check_range("max_accounts", self.max_accounts, 0 if self.held else 1, MAX_ACCOUNTS)
        check_range("opening_gap_days", self.opening_gap_days, 0, MAX_GAP_DAYS)
        check_rate("current_rate", self.current_rate)
        check_range("min_rate", self.min_rate or 0, 0, MAX_RATE)
        for won in self.existing.values():
            check_range("existing", won, 0, MAX_AMOUNT)
        return self

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        if len(self.flows) > MAX_FLOWS:
            raise InvalidInput(f"too many flows: a plan takes at most {MAX_FLOWS}", code="too_many_flows")
        if len(self.held) > MAX_HELD:
            raise InvalidInput(f"too many held accounts: at most {MAX_HELD}", code="too_many_held")
        ids = [account.product_id for account in self.held if account.product_id]
        if len(set(ids)) < len(ids):
            raise InvalidInput("held names one product twice", code="held_twice")
        total = sum(account.amount for account in self.held)
        if total > self.amount:
            raise InvalidInput(
                f"the held accounts add up to {total:,} won, which is more than the amount, {self.amount:,}",
                code="held_above_amount",
            )
        return self


PREFERENCES = tuple(name for name, field in Request.model_fields.items() if _PREFERENCE in field.metadata)
