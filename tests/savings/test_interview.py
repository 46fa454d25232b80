import random
from datetime import date
from statistics import median

import pytest

from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.savings import Saver, build_plans, choose_question, load_catalog, open_conditions

TODAY = date(2026, 12, 28)
SAVER = Saver(amount=30 * MILLION, months=12)
PLAIN = account("plain", 3)
GRID = [(2, 24), (10, 3), (30, 6), (100, 12), (250, 3)]


def paying(name, rate, *needs, **bonus):
    return account(name, 2.5, bonuses=[{"rate": str(rate), "needs": needs, **bonus}])


def consult(catalog, saver, answer):
    while question := choose_question(catalog, saver, TODAY):
        assert question.fact not in saver.answers
        saver = saver.answering(question.fact, answer())
    return saver


def asked(answer, *products):
    return list(consult(catalog_of(*products), SAVER, lambda: answer).answers)


def best(catalog, saver):
    return build_plans(catalog, saver, TODAY)[-1].net


def test_open_conditions_are_those_of_eligible_products_not_yet_answered():
    products = paying("a", 1, "card"), paying("b", 1, "card", "salary"), paying("c", 1, "autopay", "pension")
    saver = Saver(amount=MILLION, months=3, excluded_products=["c"], answers={"salary": "no"})
    conditions = open_conditions(catalog_of(*products), saver, TODAY)
    assert [(c.fact, [p.id for p in c.products]) for c in conditions] == [
        ("card", ["a", "b"]),
        ("limit_lift", []),
    ]


def test_the_question_says_what_a_yes_is_worth():
    catalog = catalog_of(PLAIN, paying("a", 1, "card"), paying("b", 2, "salary"))
    question = choose_question(catalog, SAVER, TODAY)
    assert (question.fact, [product.id for product in question.products]) == ("salary", ["b"])
    gain = best(catalog, SAVER.answering("salary", "yes")) - best(catalog, SAVER)
    assert question.worth == pytest.approx(gain, rel=0.01)


def test_a_fact_that_cannot_change_the_plan_or_is_worth_next_to_nothing_is_not_asked():
    assert asked("yes", PLAIN, paying("a", 0.4, "card"), paying("b", 0.505, "salary")) == []


def test_facts_that_only_pay_together_are_asked_until_one_is_denied():
    both = paying("a", 2, "card", "salary")
    assert sorted(asked("yes", PLAIN, both)) == ["card", "salary"]
    assert len(asked("no", PLAIN, both)) == 1


def test_of_two_equal_bonuses_one_is_asked_and_the_other_only_after_a_no():
    products = PLAIN, paying("a", 2, "card"), paying("b", 2, "autopay")
    assert (len(asked("yes", *products)), len(asked("no", *products))) == (1, 2)


def test_the_transfer_limit_is_asked_when_moving_money_pays():
    assert asked("yes", PLAIN, account("teaser", 1, bonuses=[{"rate": 4, "months": 3}])) == ["limit_lift"]


def test_first_customer_is_not_asked_bank_after_bank():
    assert len(asked("no", PLAIN, *(paying(f"p{n}", 2, "first_customer") for n in range(12)))) == 3


def test_an_account_for_new_customers_is_confirmed_however_little_it_adds():
    assert asked("no", PLAIN, account("new", 3.005, requires=["first_customer"])) == [
        "first_customer:NEW은행"
    ]


def test_there_are_never_more_than_eight_questions():
    assert len(asked("no", PLAIN, *(paying(f"p{n}", 2, "credit_card") for n in range(12)))) == 8


@pytest.mark.parametrize("chance_of_yes", [0, 0.5, 1])
def test_consultations_on_the_bundled_catalog_are_short_and_lose_little(chance_of_yes):
    catalog, dice, counts = load_catalog(), random.Random(1), []
    for millions, months in GRID:
        saver = Saver(amount=millions * MILLION, months=months)
        answered = consult(catalog, saver, lambda: "yes" if dice.random() < chance_of_yes else "no")
        counts.append(len(answered.answers))
        if chance_of_yes == 1:
            assert best(catalog, answered) >= 0.97 * best(catalog, saver.model_copy(update={"assume": "all"}))
    assert median(counts) <= 6
