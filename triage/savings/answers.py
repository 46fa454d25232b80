"""Which facts about a saver hold, from the answers given."""

from collections.abc import Sequence, Set

from triage.errors import InvalidInput
from triage.savings import facts, law
from triage.savings.holdings import Holding
from triage.savings.request import Saver

_ADULT = range(law.ADULT_AGE, 120)


def settled(saver: Saver, customer_at: Set[str], known: Set[str]) -> tuple[set[str], set[str]]:
    """The facts that are true and those that count as false. One answer about age can settle others."""
    answers = {fact_id(fact): answer for fact, answer in saver.answers.items()}
    ages = set(_ADULT)
    for fact, answer in answers.items():
        if facts.kind(fact) in facts.AGES and answer != "unsure":
            ages = ages & _ages(fact) if answer == "yes" else ages - _ages(fact)
    if not ages:
        raise InvalidInput("the answers about age fit no adult", code="contradictory_answers")
    about_age = {fact for fact in known if facts.kind(fact) in facts.AGES}
    no = {fact for fact, answer in answers.items() if answer != "yes"}
    no |= {f"first_customer:{bank}" for bank in customer_at}
    no |= {fact for fact in about_age if not ages & _ages(fact)}
    return (answers.keys() | {fact for fact in about_age if ages <= _ages(fact)}) - no, no


def true_at_opening(saver: Saver, holdings: Sequence[Holding]) -> dict[str, frozenset[str]]:
    """By held product, the facts that count for it alone. The oldest at a bank may have been a first."""
    answers = {fact_id(fact): answer for fact, answer in saver.answers.items()}
    assumed = "yes" if saver.assume == "all" else "no"
    true, banks = {}, set()
    for holding in sorted(holdings, key=lambda holding: holding.opened):
        first = f"first_customer:{holding.bank}"
        was_first = holding.bank not in banks and answers.get(first, assumed) == "yes"
        true[holding.product.id] = frozenset(holding.product.requires) | ({first} if was_first else set())
        banks.add(holding.bank)
    return true


def together(undecided: Set[str]) -> set[str]:
    """Nobody is both young and old: keep what holds at the adult age that meets the most."""
    about_age = {fact: _ages(fact) for fact in undecided if facts.kind(fact) in facts.AGES}
    age = max(_ADULT, key=lambda age: sum(age in ages for ages in about_age.values()))
    return {fact for fact in undecided if age in about_age.get(fact, {age})}


def _ages(fact: str) -> set[int]:
    years = int(facts.subject(fact))
    return set(range(years, _ADULT.stop) if facts.kind(fact) == "age_min" else range(years + 1))


def fact_id(fact: str) -> str:
    if fact == facts.LIMIT_LIFT:
        return fact
    try:
        return facts.qualify(fact, "")
    except ValueError as error:
        raise InvalidInput(f"answers: {error}, {facts.LIMIT_LIFT}", code="unknown_fact") from error
