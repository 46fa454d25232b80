"""The accounts that a saver already has, and what happens if everything stays where it is."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import date

from triage.errors import InvalidInput, UnknownProduct
from triage.savings import rates
from triage.savings.catalog import Bonus, Catalog, Product
from triage.savings.interest import Balances, flat_account
from triage.savings.request import Held
from triage.savings.timeline import Timeline

_EARLIEST_OPENING = date(1950, 1, 1)


@dataclass(frozen=True)
class Holding:
    """A held account with the terms that are counted for it."""

    product: Product
    amount: int
    opened: date  # The plan's first day, if the saver didn't say.
    limited: bool
    in_catalog: bool
    bank: str  # Its institution; empty if the saver didn't say.
    clock_unknown: bool  # A bonus is left out, since nobody knows whether it still runs.


def holdings(catalog: Catalog, held: Sequence[Held], start: date, today: date) -> tuple[Holding, ...]:
    return tuple(_holding(catalog, account, number, start, today) for number, account in enumerate(held, 1))


def staying_put(held: Sequence[tuple[Holding, Set[str]]], line: Timeline) -> dict[str | None, Balances]:
    """The balances by product id, with None for the present account, if the saver moves nothing.

    Each account comes with the facts that count for it. An outflow that the present account can't cover
    comes from the held accounts, the worst paid first.
    """
    now: dict[str | None, int] = {None: line.amount - sum(holding.amount for holding, _ in held)}
    for holding, _ in sorted(
        held, key=lambda each: (each[0].limited, _rate_now(each[0], each[1], line.start))
    ):
        now[holding.product.id] = holding.amount
    paths = {place: {line.start: won} for place, won in now.items()}
    for day, flow in line.flows:
        if day == line.end:
            break
        short = -flow
        for place, won in now.items():
            taken = min(short, won)
            now[place], short = won - taken, short - taken
            if taken:
                paths[place][day] = now[place]
    return {place: list(path.items()) for place, path in paths.items()}


def _rate_now(holding: Holding, facts: Set[str], day: date) -> float:
    schedule = rates.schedule(holding.product, facts, holding.opened, day)
    return float(rates.blended_rate(schedule, max(holding.amount, 1)))


def _holding(catalog: Catalog, account: Held, number: int, start: date, today: date) -> Holding:
    if account.opened_on and account.opened_on > today:
        raise InvalidInput(f"held: opened_on is after today, {today}", code="opened_on_in_future")
    if account.opened_on and account.opened_on < _EARLIEST_OPENING:
        raise InvalidInput(f"held: opened_on is before {_EARLIEST_OPENING}", code="opened_on_too_early")
    product = _product(catalog, account, f"held-{number}")
    counted = tuple(bonus for bonus in product.bonuses if account.opened_on or not _needs_the_day(bonus))
    clock_unknown = counted != product.bonuses
    return Holding(
        product=product.model_copy(update={"bonuses": counted}) if clock_unknown else product,
        amount=account.amount,
        opened=account.opened_on or start,
        limited=account.limited,
        in_catalog=account.rate is None,
        bank=product.institution if account.product_id or account.bank else "",
        clock_unknown=clock_unknown,
    )


def _product(catalog: Catalog, account: Held, stand_in_id: str) -> Product:
    if account.rate is not None:
        names = {"id": stand_in_id, "bank": account.bank or stand_in_id, "name": ""}
        return flat_account(account.rate).model_copy(update=names)
    for product in catalog.products:
        if product.id == account.product_id:
            return product
    raise UnknownProduct(f"held: no product has the id {account.product_id!r}")


def _needs_the_day(bonus: Bonus) -> bool:
    return bonus.months is not None or bonus.open_from is not None or bonus.open_by is not None
