"""Sums at a rate that the saver names."""

from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Literal

from pydantic import BaseModel

from triage.errors import InvalidInput
from triage.savings import law
from triage.savings.interest import earn_flat
from triage.savings.plans import Earnings, Plan
from triage.savings.quote import MAX_AMOUNT, MAX_DAYS, check_range, check_rate
from triage.savings.request import Saver
from triage.savings.timeline import timeline

Rival = Literal["deposit", "cma", "loan"]

_ROUNDED_UP_TO = 10_000


class Rivalry(BaseModel):
    rival: Rival
    rate: float
    amount: int  # What the rival takes. A deposit takes only what is never needed before the end.
    plan_net: int
    rival_net: int
    difference: int  # Above zero, the plan wins.


def interest_on(amount: int, rate: Decimal, days: int) -> Earnings:
    check_range("amount", amount, 1, MAX_AMOUNT)
    check_range("days", days, 1, MAX_DAYS)
    check_rate("rate", rate)
    gross = int(amount * rate * days / (100 * law.DAYS_A_YEAR))
    tax = sum(law.taxes(gross))
    return Earnings(gross=gross, tax=tax, net=gross - tax)


def amount_for_monthly(net: int, rate: Decimal) -> int:
    """The sum that pays this much after tax in an average month, rounded up to 10,000 won."""
    check_range("amount", net, 1, MAX_AMOUNT)
    check_rate("rate", rate)
    if not rate:
        raise InvalidInput("rate must be more than zero", code="rate_too_small")
    yearly_gross = 12 * net / law.NET_SHARE
    return ceil(yearly_gross * 100 / Fraction(rate) / _ROUNDED_UP_TO) * _ROUNDED_UP_TO


def against(saver: Saver, today: date, plan: Plan, rival: Rival, rate: Decimal) -> Rivalry:
    """The plan beside a 정기예금, a CMA, or repaying a loan that is at least as large as the money."""
    check_rate("rate", rate)
    line = timeline(saver, today)
    if rival == "deposit":
        amount = max(min(won for _, won in line.money) - saver.on_call, 0)
        rest = [(day, won - amount) for day, won in line.money]
        net = earn_flat(rate, "end", [(line.start, amount)], line.end).net
        net += earn_flat(saver.current_rate, "quarterly", rest, line.end).net
    elif rival == "cma":
        amount, net = line.peak, earn_flat(rate, "monthly", line.money, line.end).net
    else:  # Interest that isn't paid to a lender isn't taxed.
        amount, net = line.peak, earn_flat(rate, "end", line.money, line.end).gross
    return Rivalry(
        rival=rival,
        rate=float(rate),
        amount=amount,
        plan_net=plan.net,
        rival_net=net,
        difference=plan.net - net,
    )
