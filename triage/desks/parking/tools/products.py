"""Products by themselves: their terms, a ranking, and two or more side by side."""

from decimal import Decimal
from typing import Any

from triage.desks.parking import words
from triage.desks.parking.reader.names import find_names
from triage.desks.parking.tools.calculators import LARGE_SUM, or_example
from triage.desks.parking.visit import Paragraph, Visit
from triage.desks.parking.words import rankings
from triage.engine.desk import Call
from triage.language.text import normalize
from triage.savings import Product, rates, screen, wording
from triage.savings.ranking import EXAMPLE_AMOUNT, Ranking, RankingQuery, rank, side_by_side

MOST_DESCRIBED = 2
MOST_LISTED = 8
MOST_RANKED = 20


def describe(visit: Visit, names: list[str]) -> list[str]:
    """Paragraphs with the terms of each product, or a list if there are many."""
    say = visit.say
    products, unlisted = _called(visit, names)
    visit.has_figures = visit.has_figures or bool(products)
    if len(products) > MOST_DESCRIBED:
        visit.progress.shown = [product.id for product in products[:MOST_LISTED]]
        lines = [f"· {words.name(p, say)}: {_terms(visit, p)[0]}" for p in products[:MOST_LISTED]]
        if len(products) > MOST_LISTED:
            lines.append(say("product.more", count=len(products) - MOST_LISTED))
        if len(reasons := {_why_left_out(visit, product) for product in products}) == 1:
            lines += filter(None, reasons)
        return [*unlisted, "\n".join([say("product.several"), *lines])]
    if products:
        visit.progress.last_product = products[0].id
    return [*unlisted, *(_description(visit, product) for product in products)]


def _called(visit: Visit, names: list[str]) -> tuple[list[Product], list[str]]:
    """The products that these names mean, and a sentence for each name that means none."""
    found = {name: _products(visit, name) for name in names}
    unlisted = [visit.say("unused.unlisted", quote=name[:60]) for name in names if not found[name]]
    return list({p.id: p for products in found.values() for p in products}.values()), unlisted


def _products(visit: Visit, name: str) -> list[Product]:
    products = visit.catalog.products
    if exact := [product for product in products if name in (product.id, product.institution)]:
        return exact
    found = find_names(normalize(name), visit.catalog)
    if any(not each.banks for each in found):
        return []
    ids = {product_id for each in found for product_id in each.products}
    banks = {bank for each in found for bank in each.banks}
    return [p for p in products if (p.id in ids if ids else p.institution in banks)]


def _terms(visit: Visit, product: Product) -> list[str]:
    return wording.describe(product, visit.turn.language, visit.today)


def _description(visit: Visit, product: Product) -> str:
    terms = _terms(visit, product)
    if product.channel == "unstated":
        terms.insert(-1, visit.say("product.channel_unstated"))
    lines = [words.name(product, visit.say), _why_left_out(visit, product), *(f"· {line}" for line in terms)]
    return "\n".join(filter(None, lines))


def _why_left_out(visit: Visit, product: Product) -> str:
    state = visit.state
    if any(account.product_id == product.id for account in state.held):
        return visit.say("left_out.already_held")
    if not product.open_to_all:
        return visit.say("left_out.restricted")
    if reason := screen(visit.catalog, or_example(visit), visit.today).rejected.get(product.id):
        return visit.say(f"left_out.{reason}")
    pinned = visit.progress.pinned
    return visit.say("left_out.earns_less") if pinned and product.id not in pinned.accounts else ""


async def rank_products(
    visit: Visit,
    amount: int | None = None,
    months: int | None = None,
    days: int | None = None,
    count: int | None = None,
    daily_payout: bool | None = None,
    savings_banks: bool | None = None,
    branch_only: bool | None = None,
    condition: str | None = None,
    min_rate: float | None = None,
) -> Paragraph:
    """The products that net the most. A null amount or period is the saver's own, or else a stated example.

    Args:
        savings_banks: False leaves them out.
        condition: Only products with a bonus for this, which then counts as met.
        min_rate: Only products that pay this many percent on some of the money.
    """
    state = visit.state
    query = _query(
        visit,
        amount,
        months,
        days,
        limit=min(count or 5, MOST_RANKED),
        payout="daily" if daily_payout else None,
        savings_banks=state.savings_banks if savings_banks is None else savings_banks,
        branch=bool(branch_only or state.branch_only),
        app=state.app_only and not branch_only,
        condition=condition,
        min_rate=None if min_rate is None else Decimal(str(min_rate)),
        # Such a rate is nearly always one with bonuses, so each row says what it takes.
        assume="all" if min_rate else "none",
    )
    ranking = rank(visit.catalog, query, visit.today, _yeses(visit))
    visit.turn.view = (visit.turn.view or {}) | {
        "ranking": {"query": query.model_dump(mode="json", exclude_defaults=True)}
    }
    _note(visit, ranking)
    if query.assume == "none" and not condition and ranking.products:
        visit.suggest("ranking_banks", Call("rank_products", _sums(ranking) | {"savings_banks": False}))
    return Paragraph(rankings.ranking(ranking, query, visit.catalog, visit.say))


async def compare_products(
    visit: Visit,
    names: list[str],
    amount: int | None = None,
    months: int | None = None,
    days: int | None = None,
) -> Paragraph:
    """What the same money nets in each of these products. A bank's name stands for its best product."""
    query, ids = _query(visit, amount, months, days, limit=MOST_RANKED), []
    for name in names[:MOST_LISTED]:
        products = _products(visit, name)
        choices = [product.id for product in products if product.open_to_all or len(products) == 1]
        if choices:
            ids.append(side_by_side(visit.catalog, choices, query, visit.today, _yeses(visit)).products[0].id)
    lines = _called(visit, names)[1]
    if ids:
        ranking = side_by_side(visit.catalog, list(dict.fromkeys(ids)), query, visit.today, _yeses(visit))
        _note(visit, ranking)
        lines.append(rankings.side_by_side(ranking, visit.catalog, visit.say))
        lines += _barred(visit, ranking)
        pinned = visit.progress.pinned
        if pinned and not (amount or months or days or visit.state.flows):
            net = words.won(pinned.nets[pinned.chosen], visit.say)
            lines.append(visit.say("ranking.beside_plan", net=net))
    return Paragraph("\n".join(lines))


def _barred(visit: Visit, ranking: Ranking) -> list[str]:
    """A comparison mustn't suggest an account that this saver can't open."""
    rejected = screen(visit.catalog, or_example(visit), visit.today).rejected
    return [
        f"{words.name(row, visit.say)}: {visit.say(f'left_out.{rejected[row.id]}')}"
        for row in ranking.products
        if rejected.get(row.id) in ("not_new_customer", "holds_account_there")
    ]


def best_pocket(visit: Visit) -> str:
    """What a saver who can't lift a limit could have at a bank that they already use."""
    pockets = [product.id for product in visit.catalog.products if product.pocket and product.open_to_all]
    if not pockets:
        return ""
    query = _query(visit, min(visit.saver().amount, LARGE_SUM), None, None)
    found = side_by_side(visit.catalog, pockets, query, visit.today, frozenset())
    best, say = found.products[0], visit.say
    sums = {"amount": words.short_won(found.amount, say), "net": words.won(best.net, say)}
    return say("reason.best_pocket", name=words.name(best, say), **sums)


def headline_gap(visit: Visit, names: list[str], quoted: Decimal | None) -> str:
    """Why an advertised rate isn't had, shown on the product that the saver means, or else the loudest."""
    say, amount = visit.say, visit.sum_to_look_up(None) or EXAMPLE_AMOUNT
    named = _called(visit, names)[0] or [p for p in visit.catalog.products if p.open_to_all]
    product = max(named, key=lambda each: (each.top_rate == quoted, each.top_rate or 0))
    schedule = rates.schedule(product, product.facts, visit.today, visit.today)
    visit.has_figures = True
    example = say(
        "why.headline_example",
        name=words.name(product, say),
        top=words.rate(product.top_rate or rates.top_rate(schedule)),
        amount=words.short_won(amount, say),
        blended=words.rate(rates.blended_rate(schedule, amount)),
    )
    return f"{say('why.headline')}\n{example}"


def _query(
    visit: Visit, amount: int | None, months: int | None, days: int | None, **filters: Any
) -> RankingQuery:
    state = visit.state
    if not (months or days) and state.ends_on:
        days = (state.ends_on - (state.starts_on or visit.today)).days
    elif not (months or days):
        months = state.months
    return RankingQuery(
        amount=visit.sum_to_look_up(amount), months=None if days else months, days=days, **filters
    )


def _yeses(visit: Visit) -> frozenset[str]:
    return frozenset(fact for fact, answer in visit.state.answers.items() if answer == "yes")


def _sums(ranking: Ranking) -> dict[str, int]:
    period = {"months": ranking.months} if ranking.months else {"days": ranking.days}
    return {"amount": ranking.amount, **period}


def _note(visit: Visit, ranking: Ranking) -> None:
    visit.has_figures = True
    for row in ranking.products:
        visit.note_rates(row.id, row.rate, row.rate_without_bonuses)
    if ranking.products:
        visit.progress.shown = [row.id for row in ranking.products]
        visit.progress.last_product = ranking.products[0].id
    if visit.state.missing and ranking.months:
        sums = {
            "amount": words.short_won(ranking.amount, visit.say),
            "months": words.months(ranking.months, visit.say),
        }
        visit.suggest("plan_for", Call("update_request", {"changes": _sums(ranking)}), **sums)
