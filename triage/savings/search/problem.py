"""What the search is given."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import combinations
from time import monotonic, thread_time

from triage.savings.access import Access
from triage.savings.catalog import Bonus, Product
from triage.savings.facts import ONE_BANK_ONLY, kind, subject
from triage.savings.holdings import Holding
from triage.savings.timeline import Timeline

UNLIMITED = 10**13


@dataclass(frozen=True, eq=False)  # `offers_of` hands out each once, and identity is quick to hash.
class Offer:
    """A product, with the facts that it may count and the protection left at its institution."""

    product: Product
    facts: frozenset[str]
    room: int
    holding: Holding | None = None
    pocket: bool = False  # It opens at once, with no transfer limit.
    takes_more: bool = True  # False for a held account that may only keep what it has.

    @cached_property
    def bank(self) -> str:
        return self.product.institution

    @property
    def initial(self) -> int:
        return self.holding.amount if self.holding else 0

    @property
    def most(self) -> int:
        return max(self.product.max_balance or UNLIMITED, self.initial) if self.takes_more else self.initial

    @property
    def has_limit(self) -> bool:
        """It lets out little each day, until that limit is lifted."""
        return self.holding.limited if self.holding else not self.pocket

    @cached_property
    def claims(self) -> frozenset[tuple[str, str]]:
        """What no other account of the plan may have."""
        claims = {("id", self.product.id), *(("fact", fact) for fact in self.facts & ONE_BANK_ONLY)}
        if self.product.exclusion_group and not self.holding:  # Screening keeps a held one's rivals out.
            claims.add(("group", self.product.exclusion_group))
        return frozenset(claims)

    @cached_property
    def new_at(self) -> frozenset[str]:
        """The institutions at which it must be the saver's first account."""
        relied_on = frozenset() if self.holding else self.facts.union(self.product.requires)
        return frozenset(subject(fact) for fact in relied_on if kind(fact) == "first_customer")

    @cached_property
    def bonuses(self) -> tuple[Bonus, ...]:
        return tuple(bonus for bonus in self.product.bonuses if bonus.is_met(self.facts))

    @cached_property
    def is_timed(self) -> bool:
        return any(
            each.months or each.until or each.after_months or each.from_next_month for each in self.bonuses
        )

    @cached_property
    def rewards_an_early_opening(self) -> bool:
        return any(each.open_by or each.after_months or each.from_next_month for each in self.bonuses)

    def may_follow(self, earlier: "Offer") -> bool:
        return self.claims.isdisjoint(earlier.claims) and earlier.bank not in self.new_at


@lru_cache(maxsize=8192)
def offers_of(
    product: Product,
    facts: frozenset[str],
    room: int | None,
    holding: Holding | None = None,
    pocket: bool = False,
    takes_more: bool = True,
) -> tuple[Offer, ...]:
    """The salary may go elsewhere, and a second account at a bank is no first: one offer for each case."""
    scarce = {fact for fact in facts if fact in ONE_BANK_ONLY}
    if not holding:
        scarce |= {fact for fact in facts if kind(fact) == "first_customer"}
    by_bonuses: dict[tuple[Bonus, ...], Offer] = {}
    for count in range(len(scarce) + 1):
        for kept in combinations(sorted(scarce), count):
            counted = facts.difference(scarce).union(kept)
            offer = Offer(product, counted, UNLIMITED if room is None else room, holding, pocket, takes_more)
            by_bonuses.setdefault(offer.bonuses, offer)
    return tuple(by_bonuses.values())


@dataclass(frozen=True)
class Problem:
    offers: tuple[Offer, ...]  # Accounts that may be opened, each after the wait.
    pockets: tuple[Offer, ...]
    held: tuple[tuple[Offer, ...], ...]  # For each held account, its offers.
    access: Access
    first_opening: date
    gap_days: int
    max_accounts: int
    current_rate: Decimal
    lift: bool  # Transfer limits can be lifted.

    @property
    def line(self) -> Timeline:
        return self.access.line

    @cached_property
    def is_lump_sum(self) -> bool:
        """One sum that is there today and is not needed by a day, with no account to start from.

        Its accounts open with money, and without `lift` each takes a single deposit.
        """
        needed = self.access.needs or self.access.on_call
        later = self.line.flows or self.first_opening < self.line.start
        return not (self.held or self.pockets or needed or later)

    def is_limited(self, offer: Offer) -> bool:
        return offer.has_limit and not self.lift


class Clock:
    """The time limit of one whole request, in seconds of CPU, so that a busy machine gives the same plans."""

    def __init__(self, seconds: float) -> None:
        self.deadline = thread_time() + seconds
        self._look_again_at = monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self.deadline - thread_time(), 0)

    @property
    def has_run_out(self) -> bool:
        """Asking for CPU time is slow, and it passes no faster than the time on the wall."""
        if monotonic() < self._look_again_at:
            return False
        left = self.left
        self._look_again_at = monotonic() + left
        return not left

    def share(self, fraction: float) -> "Clock":
        return Clock(self.left * fraction)
