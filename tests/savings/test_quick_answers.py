"""The ranking, the calculator and the what-ifs."""

from datetime import date
from decimal import Decimal

import pytest

from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.savings import Saver, plan, what_ifs
from triage.savings.calculator import against, amount_for_monthly, interest_on
from triage.savings.quote import QuoteRequest, quote
from triage.savings.ranking import RankingQuery, rank, side_by_side

TODAY = date(2026, 12, 28)
CATALOG = catalog_of(
    account("loud", [(500_000, 7), (None, 1)], bank="큰소리저축은행", channel="app"),
    account("steady", 3, payout="daily", channel="any"),
    account("chatty", 2, bonuses=[{"rate": 2, "needs": ["marketing_consent"]}]),
    account("club", 9, restricted_to="group"),
)
SAVER = Saver(amount=30 * MILLION, months=12, max_accounts=1)


def ranked(**query):
    return [row.id for row in rank(CATALOG, RankingQuery(**query), TODAY).products]


def starred(saver=SAVER):
    return plan(CATALOG, saver, TODAY).starred


def test_the_ranking_is_by_what_the_amount_really_nets():
    assert ranked(amount=500_000) == ["loud", "steady", "chatty"]
    assert ranked(amount=30 * MILLION) == ["steady", "chatty", "loud"]
    assert ranked(amount=30 * MILLION, assume="all", limit=1) == ["chatty"]
    for row in rank(CATALOG, RankingQuery(amount=7 * MILLION, days=45), TODAY).products:
        assert (
            row.net == quote(CATALOG, QuoteRequest(product_id=row.id, amount=7 * MILLION, days=45), TODAY).net
        )


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"payout": "daily"}, ["steady"]),
        ({"savings_banks": False}, ["steady", "chatty"]),
        ({"branch": True}, ["steady"]),
        ({"condition": "marketing_consent"}, ["chatty"]),
        ({"min_rate": 7}, ["loud"]),
    ],
)
def test_a_filter_keeps_only_what_was_asked_for(query, ids):
    assert ranked(**query) == ids


def test_a_ranking_says_when_its_amount_is_an_example():
    ranking = rank(CATALOG, RankingQuery(months=3), TODAY)
    assert (ranking.amount, ranking.examples) == (10 * MILLION, ("amount",))


def test_products_side_by_side_come_with_the_difference():
    first, second = side_by_side(CATALOG, ["steady", "club"], RankingQuery(), TODAY).products
    assert (first.id, first.open_to_all, second.behind) == ("club", False, first.net - second.net)


def test_the_calculator_works_both_ways():
    day = interest_on(20 * MILLION, Decimal(3), 1)
    assert (day.gross, day.tax, day.net) == (1_643, 250, 1_393)
    needed = amount_for_monthly(MILLION, Decimal(3))
    assert 12 * MILLION <= interest_on(needed, Decimal(3), 365).net < 12 * MILLION + 1_000


def test_a_loan_saves_its_rate_untaxed_and_a_deposit_takes_only_what_can_be_locked_up():
    assert against(SAVER, TODAY, starred(), "loan", Decimal(3)).rival_net == 900_000
    assert against(SAVER, TODAY, starred(), "deposit", Decimal(3)).rival_net == 761_400
    staged = Saver(amount=30 * MILLION, months=12, flows=[{"on": "2027-03-02", "amount": -10 * MILLION}])
    assert against(staged, TODAY, starred(staged), "deposit", Decimal(3)).amount == 20 * MILLION


def test_a_fall_in_rates_costs_what_the_lower_rate_would():
    fallen = what_ifs.if_rates_fall(CATALOG, SAVER, TODAY, starred(), Decimal("0.5"))
    lowered = what_ifs.if_rate_becomes(CATALOG, SAVER, TODAY, starred(), "steady", Decimal("2.5"))
    assert fallen.net == pytest.approx(lowered.net, rel=0.003)
    assert what_ifs.if_rates_fall(CATALOG, SAVER, TODAY, starred(), Decimal(9)).net == 0


def test_a_product_whose_rate_falls_gives_way_to_the_runner_up():
    advice = what_ifs.replan_at_rate(CATALOG, SAVER, TODAY, "steady", Decimal(1))
    assert [each.product_id for each in advice.starred.accounts] == ["chatty"]


def test_no_more_than_fifty_million_is_tax_free():
    large = Saver(amount=75 * MILLION, months=12, max_accounts=1)
    assert what_ifs.if_tax_free(CATALOG, SAVER, TODAY, starred()).net == starred().gross
    saved = what_ifs.if_tax_free(CATALOG, large, TODAY, starred(large)).difference
    assert saved == pytest.approx(starred(large).tax * 2 / 3, rel=0.02)


def test_a_couple_has_two_protection_limits_and_shares_the_flows():
    flows = [{"on": "2027-06-01", "amount": -30_000_001}]
    saver = Saver(amount=180 * MILLION, months=12, max_accounts=1, flows=flows, answers={"limit_lift": "yes"})
    couple = what_ifs.as_couple(CATALOG, saver, TODAY)
    assert (couple.mine.amount, couple.partner.amount) == (90 * MILLION, 90 * MILLION)
    assert couple.mine.flows[0].amount + couple.partner.flows[0].amount == -30_000_001
    assert couple.difference > MILLION


def test_a_changed_request_is_priced_and_a_near_tie_is_no_loss():
    consenting = SAVER.answering("marketing_consent", "yes")
    assert what_ifs.if_changed(CATALOG, SAVER, TODAY, consenting).net == starred(consenting).net
    assert what_ifs.if_only(CATALOG, consenting, TODAY, starred(consenting), set()).difference < -500_000
    a_hair_better = starred().model_copy(update={"net": starred().net + 50})
    assert what_ifs.if_changed(CATALOG, SAVER, TODAY, SAVER, a_hair_better).difference == 0
