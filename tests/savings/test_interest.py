from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.errors import InvalidInput, NotFound
from triage.savings import rates
from triage.savings.catalog import Product, load_catalog
from triage.savings.interest import earn, earn_flat, payout_days
from triage.savings.quote import QuoteRequest, quote

TODAY = date(2026, 12, 28)
CATALOG = load_catalog()


def quoted(**request):
    return quote(CATALOG, QuoteRequest(**request), TODAY)


def product(tiers, **terms):
    tiers = [{"up_to": up_to, "rate": rate} for up_to, rate in tiers]
    return Product(id="p", bank="b", name="n", source="s", as_of=TODAY, tiers=tiers, **terms)


@pytest.mark.parametrize(
    ("amount", "days", "payout", "expected"),
    [
        (2_000_000, 1, "end", (109, 10, 99)),  # Toss Bank, from anneyu.tistory.com.
        (50_000_000, 1, "end", (2_739, 410, 2_329)),  # The same; shows that each tax is cut by itself.
        (
            50_000_000,
            364,
            "daily",
            (1_005_567, 149_280, 856_287),
        ),  # Toss Bank, ayjsr.tistory.com; days inferred.
        (100_610, 28, "end", (154, 20, 134)),  # KakaoBank, lazytrees.com; days inferred.
        (200_000, 1, "end", (10, 0, 10)),  # wonmap.com.
    ],
)
def test_published_figures_match_to_the_won(amount, days, payout, expected):
    result = quoted(rate=2, payout=payout, amount=amount, days=days)
    assert (result.gross, result.tax, result.net) == expected


def test_a_published_marginal_example_matches_to_the_won():
    account = product([(50_000_000, "1.7"), (None, "2.2")], payout="end")  # K Bank, from insightrich.com.
    result = earn(account, set(), [(TODAY, 100_000_000)], TODAY + timedelta(365))
    assert (result.gross, result.tax, result.net) == (1_950_000, 300_300, 1_649_700)
    assert [part.gross for part in result.parts] == [850_000, 1_100_000]


def day_by_day(account, facts, balances, end):
    paydays, principals = set(payout_days(account.payout, TODAY, end)), dict(balances)
    principal = gross = net = accrued = 0
    for day in (TODAY + timedelta(n) for n in range((end - TODAY).days)):
        principal = principals.get(day, principal)
        yearly = rates.yearly_interest(rates.schedule(account, facts, TODAY, day), principal + net)
        accrued += Fraction(yearly) / 365
        if day + timedelta(1) in paydays:
            paid, accrued = int(accrued), 0
            income_tax = paid * 14 // 1000 * 10
            gross, net = gross + paid, net + paid - income_tax - income_tax // 100 * 10
    return gross, net


amounts = st.integers(0, 300_000_000) | st.sampled_from([2_000_000, 9_990_000, 50_000_000])


@settings(max_examples=200)
@given(
    account=st.sampled_from(CATALOG.products),
    payout=st.sampled_from(["daily", "monthly", "quarterly", "end"]),
    first=amounts,
    moves=st.dictionaries(st.integers(1, 400), amounts, max_size=3),
    days=st.integers(0, 400),
)
def test_interest_equals_a_day_by_day_count_and_its_parts_add_up(account, payout, first, moves, days):
    account, end = account.model_copy(update={"payout": payout}), TODAY + timedelta(days)
    balances = [(TODAY + timedelta(day), won) for day, won in sorted({0: first, **moves}.items())]
    result = earn(account, account.facts, balances, end)
    assert (result.gross, result.net) == day_by_day(account, account.facts, balances, end)
    assert sum(part.gross for part in result.parts) == result.gross
    assert all(part.gross >= 0 for part in result.parts)


def test_paid_interest_can_push_the_balance_over_a_cliff():
    account = product([(36_500_000, 3), (None, 1)], tiering="whole", payout="monthly")
    first, second = earn(account, set(), [(TODAY, 36_500_000)], date(2027, 2, 28)).payments
    assert (first.gross, second.gross) == (93_000, 31_066)


def test_payouts_count_from_the_opening_day_and_end_with_the_withdrawal():
    days = payout_days("monthly", date(2027, 1, 31), date(2027, 4, 2))
    assert days == [date(2027, 2, 28), date(2027, 3, 31), date(2027, 4, 2)]


@pytest.mark.parametrize("balances", [[], [(TODAY, -1)], [(TODAY, 1), (TODAY - timedelta(1), 2)]])
def test_impossible_balances_are_refused(balances):
    with pytest.raises(InvalidInput, match="balance"):
        earn_flat(Decimal(2), "end", balances, date(2027, 6, 1))


@pytest.mark.parametrize(
    ("product_id", "amount", "none", "everything"),
    [
        ("sbi-living", 3_000_000, 2.3667, 5.7),
        ("hana-savings-high", 1_000_000, 2.2, 2.4),  # A balance alone earns a bonus.
        ("jeonbuk-seed-large", 50_000_000, 3, 4),  # One bonus is for everyone, for three months.
        ("daemyung-ordinary", 1_000_000, 0.5, 2),  # The bonus starts next month.
        ("kwangju-daily-wa", 300_000, 2.5, 2.5),  # Its event has ended.
    ],
)
def test_a_quote_gives_the_highest_blended_rate_of_the_period(product_id, amount, none, everything):
    assert quoted(product_id=product_id, amount=amount, months=12).rate == none
    assert quoted(product_id=product_id, amount=amount, months=12, assume="all").rate == everything


def test_of_either_or_bonuses_the_breakdown_credits_the_one_that_is_paid():
    result = quoted(product_id="hana-savings-high", amount=3_650_000, days=10)
    assert [(part.kind, part.rate, part.gross) for part in result.parts] == [
        ("tier", 2, 2000),
        ("bonus", 0.3, 300),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"amount": 0}, "amount must be more than zero"),
        ({"amount": -5}, "amount must be more than zero"),
        ({"amount": 10**15}, "amount must be at most"),
        ({"amount": 100_000_001}, "above the maximum of 세이프박스"),
        ({"product_id": "kbank-challenge-box", "amount": 9_999}, "below the minimum"),
        ({"months": 0}, "months must be more than zero"),
        ({"months": 10**9}, "months must be at most"),
        ({"months": None, "days": -1}, "days must be more than zero"),
        ({"months": None}, "either months or days"),
        ({"days": 3}, "either months or days"),
        ({"rate": 2, "payout": "end"}, "either product_id"),
        ({"product_id": None, "rate": 2}, "both rate and payout"),
        ({"product_id": None, "rate": -1, "payout": "end"}, "rate must not be negative"),
        ({"product_id": None, "rate": 250, "payout": "end"}, "rate must be"),
        ({"product_id": None, "rate": 1.23456, "payout": "end"}, "four decimals"),
    ],
)
def test_a_bad_quote_request_names_the_cause(change, cause):
    with pytest.raises(InvalidInput, match=cause):
        quoted(**{"product_id": "kakao-safe-box", "amount": 1_000_000, "months": 6} | change)


def test_quoting_an_unknown_product_is_not_found():
    with pytest.raises(NotFound):
        quoted(product_id="nothing", amount=1, days=1)
