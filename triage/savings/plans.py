"""The shape of the advice. Money is whole won, and rates are annual percent before tax."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from triage.savings.catalog import Caveat, Payout
from triage.savings.quote import QuotedPart

Kind = Literal["single", "split", "switch"]
Reason = Literal["stay", "single_is_best", "extra_accounts_earn_little", "split_pays", "switch_pays"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Earnings(_Frozen):
    gross: int
    tax: int
    net: int


class Balance(_Frozen):
    since: date = Field(alias="from")
    amount: int  # Principal only.


class Breakdown(_Frozen):
    parts: tuple[QuotedPart, ...]  # The gross by tier and by bonus.
    payout: Payout
    payouts: int
    income_tax: int
    local_tax: int


class Account(Earnings):
    product_id: str
    bank: str
    name: str
    as_of: date
    stale: bool
    held: bool  # The saver has it already. One known only by its rate is `held-N`, with no name.
    pocket: bool  # It opens at once, inside an account that the saver has.
    limited: bool  # It is planned to let out no more than the daily transfer limit.
    needs_lift: bool  # The plan relies on lifting that limit.
    opens_on: date
    balances: tuple[Balance, ...]
    stays: int  # The principal that it ends with, before any is taken out for the last day.
    rate: float  # Blended over the largest principal, on its best day.
    rate_without_bonuses: float  # Like `rate`, if the saver meets no condition.
    top_rate: float  # On the best slice, with every condition met.
    bonus_ends_on: date | None  # The first day without a bonus that the account earned.
    rate_after_bonus: float | None  # Like `rate`, from that day.
    relies_on: tuple[str, ...]  # The facts needed to open it and to earn this much.
    caveats: tuple[Caveat, ...]
    breakdown: Breakdown

    @property
    def path(self) -> list[tuple[date, int]]:
        """The balances as `interest.earn` takes them."""
        return [(balance.since, balance.amount) for balance in self.balances]


class Step(_Frozen):
    """A transfer between two products, where None is the present account. `open` opens the target first."""

    on: date
    action: Literal["open", "move"]
    source: str | None
    target: str | None
    amount: int  # Zero to open an account ahead of its money.
    lift_first: bool = False  # Lift the limit of the account just opened, or of the source, before sending.
    purpose: Literal["earn", "outflow", "daily_limit"] = "earn"
    due_on: date | None = None  # When the money is needed, unless the purpose is to earn.


class Plan(Earnings):
    kind: Kind
    proven_best: bool
    unplaced: int
    waiting: Earnings  # In the present account.
    waiting_balances: tuple[Balance, ...]
    needs_lift: bool
    accounts: tuple[Account, ...]
    steps: tuple[Step, ...]

    @property
    def new_accounts(self) -> tuple[Account, ...]:
        return tuple(account for account in self.accounts if not account.held)


class Caution(_Frozen):
    code: Literal[
        "final_withdrawal_limit",  # `amount` takes `days` to leave, unless the limit is lifted.
        "move_needs_lift",  # Likewise, for a move before the end.
        "lift_before_deposit",  # `amount` is ready in time only if the new account's limit is lifted.
        "lift_now",  # Likewise, in a held account.
        "leaves_early",  # `amount` goes out at the daily limit, on `days` days before it is needed.
        "kept_for_deadline",  # `amount` stays in the present account, since no limit can be lifted.
        "opened_on_unknown",  # A held account's bonus isn't counted, since it may have ended.
        "rate_assumed_flat",  # Money is added to an account of which only one rate is known.
        "moved_for_protection",  # Staying put would leave `amount` at `bank` over the protection limit.
        "unprotected",  # `amount` at `bank` is over the protection limit.
        "unplaced",  # `amount` never leaves the present account.
        "new_customers_only",  # The saver hasn't confirmed being new at `bank`.
        "stale",  # The product's data is `days` old.
        "health_insurance",  # `amount` of interest falls in `year`.
        "comprehensive_tax",
    ]
    product_id: str | None = None
    bank: str | None = None
    amount: int | None = None
    days: int | None = None
    year: int | None = None


class WeighedPlan(Plan):
    gain_over_present: int
    gain_per_extra_account: int | None  # Over the single account, for the whole period.
    net_without_bonuses: int  # The same steps, if the saver meets no condition.
    same_as: Kind | None  # The simplest listed plan with the same steps, other than itself.
    warnings: tuple[Caution, ...]


class Assumptions(_Frozen):
    current_rate: float
    last_opened_on: date | None
    existing: dict[str, int]
    protected: bool
    opening_gap_days: int
    max_accounts: int
    limit_lift: bool
    defaults: tuple[str, ...]  # Which of the first three are our guess, for the saver to correct.


class Unconfirmed(_Frozen):
    fact: str
    gain: int  # What a yes would add to the best plan.


class DatedSum(_Frozen):
    on: date
    amount: int


class Advice(_Frozen):
    as_of: date
    recommended: Kind  # The best of `plans` in which every further account is worth having.
    reason: Reason
    plans: tuple[WeighedPlan, ...]
    starred: WeighedPlan  # The plan to follow. It may have fewer accounts or transfers than any listed.
    starred_is_listed: bool  # It is the recommended one.
    next_account_adds: int | None  # To the starred plan, if a listed plan has more accounts.
    switch_equals_split: bool
    net_with_one_fewer: int | None  # The best split with one account fewer, if it has three or more.
    amount: int
    months: int | None  # Whole months; None under one.
    days: int
    starts_on: date
    ends_on: date  # The day of the withdrawal, which earns nothing.
    flows: tuple[DatedSum, ...]
    all_at_once: bool
    on_call: int
    present: Earnings  # If everything stays where it is.
    assumptions: Assumptions
    unsure: tuple[Unconfirmed, ...]
