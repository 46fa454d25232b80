"""What is asked, with its arguments."""

import math
from dataclasses import replace
from typing import cast

from dateutil.relativedelta import relativedelta

from triage.desks.parking.reader.labels import NONE, UNSURE, Intent, Topic
from triage.desks.parking.reader.tally import Tally, gap
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.timing import days_of
from triage.desks.parking.reader.types import Ask, Rival
from triage.language.durations import whole_months

# Their sum and period are only what to work the answer out for, and leave the request as it is.
LOOK_UPS = ("ranking", "side_by_side", "product", "interest", "needed_sum")
_RIVALS: tuple[Rival, ...] = (
    "loan",
    "cma",
    "other",
    "deposit",
)  # "적금 깬 돈으로 대출 갚을까요" is of the loan.
_BESIDE = 7  # Characters.
_RATE_OF = {"interest": "given", "needed_sum": "given", "against": "given", "rate_change": "becomes"}


def read_ask(tally: Tally) -> Ask | None:
    intent, _, topic = _label(tally).partition(":")
    if intent == NONE:
        return None
    ask = Ask(cast(Intent, intent), cast(Topic, topic) or None)
    if intent in (*LOOK_UPS, "why_excluded", "rate_change", "gain_over_present", "headline_gap", "note"):
        ask = _with_names(tally, ask)
    if plans := tally.take("plan"):
        ask = replace(ask, plan=int(plans[0].number))
    if intent == "done" and (step := tally.take_one("step")):
        ask = replace(ask, count=int(step.number))
    if intent in _RATE_OF and (rate := tally.take_one(_RATE_OF[intent])):
        ask = replace(ask, rate=rate.number)
    if intent in LOOK_UPS:
        ask = _with_sum_and_period(tally, ask)
    if intent == "ranking":
        ask = _with_filters(tally, ask)
    if intent == "against":
        ask = _with_rival(tally, ask)
    if intent in ("rate_change", "against") and (moves := tally.having("fall", "rise")):
        tally.used.add(moves[0])
        ask = replace(ask, points=abs(moves[0].number) * (-1 if moves[0].role == "fall" else 1))
    return ask


def _label(tally: Tally) -> str:
    label = tally.labels["ask"]
    is_for_a_day = any(each.lengths == (relativedelta(days=1),) for each in tally.having("end"))
    if label == "interest" and not (is_for_a_day or tally.having("about", "given", "current")):
        label = "advise"  # With no rate and no product, the interest is the plan's.
    is_an_opening = label in (NONE, "advise") and not tally.context.request.get("amount")
    if "foreigner" in tally.cues and (is_an_opening or label == "product"):
        return "note:foreigners"  # The catalog doesn't say who takes them.
    states_nothing = all(each.role in (NONE, UNSURE, "given") for each in tally.things)
    if label == NONE and states_nothing and tally.context.plans_shown and _rivals_rate(tally):
        return "against"
    return label


def _rivals_rate(tally: Tally) -> Thing | None:
    """The rate that stands right beside a loan or a deposit, if it is for nothing else."""
    rivals = [each for each in tally.things if each.kind == "outside" and each.word in _RIVALS]
    rates = [each for each in tally.having(NONE, UNSURE, "given") if each.kind == "rate"]
    beside = [rate for rate in rates if any(gap(rate, rival) <= _BESIDE for rival in rivals)]
    return beside[0] if len(beside) == 1 else None


def _with_names(tally: Tally, ask: Ask) -> Ask:
    names = tally.take("about", NONE, kind="name") if ask.intent in LOOK_UPS else tally.take("about")
    if ask.intent == "product" and any(name.banks and not name.word for name in names):
        names = [name for name in names if name.word != "that_product"]  # "거기" is the bank just named.
    tally.refuse((name for name in names if not (name.banks or name.word)), "unlisted")
    return replace(
        ask,
        products=tuple(dict.fromkeys(id for name in names for id in name.products)),
        banks=tuple(dict.fromkeys(bank for name in names if not name.products for bank in name.banks)),
        savings_banks=not any(name.word == "banks" for name in names),
    )


def _with_sum_and_period(tally: Tally, ask: Ask) -> Ask:
    roles = ("wanted",) if ask.intent == "needed_sum" else ("amount", "balance")
    doubtful = [each for each in tally.having(UNSURE) if len(each.won) == 1]
    # A look-up changes nothing and says which sum it is for, so its only sum is worth taking.
    if sums := tally.having(*roles) or (doubtful if len(doubtful) == 1 else []):
        tally.used.add(sums[0])
        ask = replace(ask, amount=sums[0].won[0])
    if ask.intent == "needed_sum":
        tally.used.update(each for each in tally.things if each.lengths == (relativedelta(months=1),))
    if ask.intent == "interest" and ask.rate is None and (each := tally.take_one("current")):
        ask = replace(ask, rate=each.number)
    if end := tally.take_one("end"):
        if end.lengths and not end.lengths[0].days:
            return replace(ask, months=whole_months(end.lengths[0]))
        today = tally.context.today
        return replace(ask, days=(days_of(end, today).first - today).days)
    return ask


def _with_filters(tally: Tally, ask: Ask) -> Ask:
    for name in tally.having("only", "exclude"):
        if (name.role, name.word) in (("only", "banks"), ("exclude", "savings_banks")):
            ask = replace(ask, savings_banks=False)
            tally.used.add(name)
        elif name.role == "only" and name.banks:
            ask = replace(ask, banks=(*ask.banks, *name.banks))
            tally.used.add(name)
    tally.refuse(tally.take("only", "exclude"), "unsupported")
    top, least, condition = (tally.take_one(role) for role in ("top", "least", "filter"))
    return replace(
        ask,
        count=int(top.number) if top else None,
        rate=least.number if least else None,
        condition=condition.word if condition else None,
        daily_payout=tally.says("daily"),
        branch_only=tally.says("branch_only"),
    )


def _with_rival(tally: Tally, ask: Ask) -> Ask:
    named = {each.word for each in tally.things if each.kind == "outside"}
    rival: Rival = next((each for each in _RIVALS if each in named), "other")
    tally.used.update(each for each in tally.things if each.word == rival)
    if ask.rate is None and (rate := _rivals_rate(tally)):
        tally.used.add(rate)
        ask = replace(ask, rate=rate.number)
    sums = [each for each in tally.having(NONE) if len(each.won) == 1]
    at_hand = tally.value("amount") or math.inf
    if rival == "loan" and len(sums) == 1 and not tally.having("amount") and 0 < sums[0].won[0] <= at_hand:
        tally.used.add(sums[0])  # Only what is owed can be repaid.
        ask = replace(ask, amount=sums[0].won[0])
    return replace(ask, rival=rival)
