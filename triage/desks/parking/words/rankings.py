"""A ranking, and products side by side."""

from triage.desks.parking.words.units import months, name, rate, short_won, won
from triage.savings import Catalog, wording
from triage.savings.ranking import Ranked, Ranking, RankingQuery
from triage.texts import Texts


def ranking(found: Ranking, query: RankingQuery, catalog: Catalog, say: Texts) -> str:
    filters = ", ".join(_filters(query, say))
    if not found.products:
        return say("ranking.none", filters=filters or short_won(found.amount, say))
    heading = say("ranking.heading", filters=f" ({filters})" if filters else "", **_basis(found, say))
    rows = [f"{place}. {_row(row, found, catalog, say)}" for place, row in enumerate(found.products, 1)]
    remarks = _examples(found, say)
    if query.assume == "none":
        remarks.append(say("ranking.without_bonuses"))
    if query.payout == "daily":
        remarks.append(say("ranking.only_automatic"))
    return "\n".join([heading, *rows, " ".join(remarks)]).strip()


def side_by_side(found: Ranking, catalog: Catalog, say: Texts) -> str:
    rows = [f"· {_row(row, found, catalog, say)}" for row in found.products]
    remarks = _examples(found, say)
    if len(rows) > 1:
        first, second, *_ = found.products
        verdict = "ranking.wins" if second.behind else "ranking.tie"
        remarks.insert(0, say(verdict, name=name(first, say), won=won(second.behind, say)))
    return "\n".join([say("ranking.side_by_side", **_basis(found, say)), *rows, " ".join(remarks)]).strip()


def _basis(found: Ranking, say: Texts) -> dict[str, str]:
    period = months(found.months, say) if found.months else say("days", count=found.days)
    return {"amount": short_won(found.amount, say), "period": period}


def _examples(found: Ranking, say: Texts) -> list[str]:
    return [say(f"ranking.example_{'_and_'.join(found.examples)}")] if found.examples else []


def _filters(query: RankingQuery, say: Texts) -> list[str]:
    asked = {
        "ranking.daily": query.payout == "daily",
        "fact.no_savings_banks": not query.savings_banks,
        "fact.branch_only": query.branch,
        "fact.app_only": query.app,
    }
    filters = [say(key) for key, is_asked in asked.items() if is_asked]
    if query.condition:
        label = " ".join(wording.fact_label(query.condition, say.language).split())
        filters.append(say("ranking.condition", label=label))
    if query.min_rate:
        filters.append(say("ranking.min_rate", rate=rate(query.min_rate)))
    return filters


def _row(row: Ranked, found: Ranking, catalog: Catalog, say: Texts) -> str:
    details = []
    if row.relies_on:
        conditions = ", ".join(wording.conditions(catalog.product(row.id), row.relies_on, say.language))
        details.append(say("ranking.relies_on", conditions=conditions))
    if rate(row.rate_without_bonuses) != rate(row.rate):
        details.append(say("account.bare", rate=rate(row.rate_without_bonuses)))
    if rate(row.top_rate) != rate(row.rate):
        details.append(say("ranking.top_rate", rate=rate(row.top_rate)))
    if row.placed < found.amount:
        details.append(say("ranking.placed", amount=short_won(row.placed, say)))
    if row.unprotected:
        details.append(say("ranking.unprotected"))
    if not row.open_to_all:
        details.append(say("ranking.restricted"))
    line = say("ranking.row", name=name(row, say), net=won(row.net, say), rate=rate(row.rate))
    return f"{line} ({' · '.join(details)})" if details else line
