"""Weighs the plans on interest, effort, conditions and protection, and gives the advice."""

from collections.abc import Iterator, Sequence, Set
from datetime import date

from triage.savings import facts, law
from triage.savings.catalog import Catalog
from triage.savings.cautions import cautions, interest_of
from triage.savings.eligibility import Screening, screen
from triage.savings.planner import TIME_LIMIT, Planner
from triage.savings.plans import (
    Advice,
    Assumptions,
    DatedSum,
    Earnings,
    Plan,
    Reason,
    Unconfirmed,
    WeighedPlan,
)
from triage.savings.request import Saver
from triage.savings.search.problem import Clock
from triage.savings.starring import Star, star, with_one_fewer
from triage.savings.timeline import whole_months

_GUESSED = ("current_rate", "last_opened_on", "existing")
_NEAR_TIE = 5e-4


def plan(catalog: Catalog, saver: Saver, today: date) -> Advice:
    """Build the three plans and compare them."""
    return advise(catalog, saver, today, Clock(TIME_LIMIT))


def compare(catalog: Catalog, saver: Saver, today: date, plans: Sequence[Plan]) -> Advice:
    """Weigh what `build_plans` gave for the same arguments."""
    return advise(catalog, saver, today, Clock(TIME_LIMIT / 2), plans)


def advise(catalog: Catalog, saver: Saver, today: date, clock: Clock, plans: Sequence[Plan] = ()) -> Advice:
    screening, planner = screen(catalog, saver, today), Planner.of(catalog, saver, today, clock)
    line, present = screening.line, planner.staying_put()
    plans = plans or planner.plans()
    starred = star(planner, plans, saver.months or line.days * 12 / law.DAYS_A_YEAR)
    one_fewer = with_one_fewer(planner, plans[1])[1].net if len(plans[1].new_accounts) > 2 else None
    unsure = tuple(_unsure(catalog, saver, today, plans[-1], clock))
    if not planner.problem.is_lump_sum:
        plans, starred = _listing_the_star(plans, starred, bool(saver.held))

    def weigh(each: Plan) -> WeighedPlan:
        alike = (other.kind for other in plans if other.steps == each.steps)
        same_as = next(alike, each.kind)
        extra = len(each.accounts) - len(plans[0].accounts)
        return WeighedPlan(
            **{name: getattr(each, name) for name in Plan.model_fields},
            gain_over_present=each.net - present.net,
            gain_per_extra_account=(each.net - plans[0].net) // extra if extra > 0 else None,
            net_without_bonuses=net_with_only(set(), each, screening),
            same_as=None if same_as == each.kind else same_as,
            warnings=tuple(cautions(each, saver, screening, today)),
        )

    weighed = {each.kind: weigh(each) for each in plans}
    is_listed = starred.plan.steps == starred.listed.steps
    return Advice(
        as_of=min(
            (account.as_of for each in plans for account in each.accounts if account.name),
            default=catalog.as_of,
        ),
        recommended=starred.listed.kind,
        reason=_reason(starred.listed, plans[-1]),
        plans=tuple(weighed.values()),
        starred=weighed[starred.listed.kind] if is_listed else weigh(starred.plan),
        starred_is_listed=is_listed,
        next_account_adds=starred.next_account_adds,
        switch_equals_split=plans[2].accounts == plans[1].accounts,
        net_with_one_fewer=one_fewer,
        amount=saver.amount,
        months=whole_months(line.start, line.end) or None,
        days=line.days,
        starts_on=line.start,
        ends_on=line.end,
        flows=tuple(DatedSum(on=day, amount=won) for day, won in line.flows),
        all_at_once=bool(saver.all_at_once),
        on_call=saver.on_call,
        present=Earnings(gross=present.gross, tax=present.tax, net=present.net),
        assumptions=_assumptions(saver, screening),
        unsure=unsure,
    )


def net_with_only(held: Set[str], each: Plan, screening: Screening) -> int:
    """What the same steps earn if, of the facts that they rely on, only these hold."""
    net = each.waiting.net
    for account in each.accounts:
        net += account.net if held >= set(account.relies_on) else interest_of(account, screening, held).net
    return net


def _listing_the_star(plans: Sequence[Plan], starred: Star, has_accounts: bool) -> tuple[list[Plan], Star]:
    """The starred plan takes the recommended one's place if it nets about as much, or if it says to stay."""
    best, listed = starred.plan, starred.listed
    stays = has_accounts and not best.new_accounts
    about_as_much = (
        len(best.accounts) == len(listed.accounts) and 0 <= listed.net - best.net <= listed.net * _NEAR_TIE
    )
    if not (stays or about_as_much):
        return list(plans), starred
    replaced = [
        best.model_copy(update={"kind": each.kind, "proven_best": each.proven_best})
        if each.kind == listed.kind or (about_as_much and each.steps == listed.steps)
        else each
        for each in plans
    ]
    return replaced, starred._replace(listed=best.model_copy(update={"kind": listed.kind}))


def _reason(best: Plan, richest: Plan) -> Reason:
    if best.kind != "single":
        return "split_pays" if best.kind == "split" else "switch_pays"
    if not best.new_accounts:
        return "stay"
    return "single_is_best" if best.net == richest.net else "extra_accounts_earn_little"


def _assumptions(saver: Saver, screening: Screening) -> Assumptions:
    return Assumptions(
        current_rate=float(saver.current_rate),
        last_opened_on=saver.last_opened_on,
        existing=screening.existing,
        protected=saver.protected,
        opening_gap_days=saver.opening_gap_days,
        max_accounts=saver.max_accounts,
        limit_lift=facts.LIMIT_LIFT in screening.held,
        defaults=tuple(name for name in _GUESSED if getattr(saver, name) == Saver.model_fields[name].default),
    )


def _unsure(
    catalog: Catalog, saver: Saver, today: date, richest: Plan, clock: Clock
) -> Iterator[Unconfirmed]:
    """Those that there is no time left for go unpriced."""
    doubts = [fact for fact, answer in saver.answers.items() if answer == "unsure"]
    for fact in doubts:
        if clock.left > TIME_LIMIT / 20:
            confirmed = Planner.of(catalog, saver.answering(fact, "yes"), today, clock.share(0.5)).plans()[-1]
            yield Unconfirmed(fact=fact, gain=max(confirmed.net - richest.net, 0))
