"""Terms in words. They come from the rules, so people are shown exactly what is counted."""

from collections.abc import Iterable, Iterator, Set
from datetime import date
from decimal import Decimal
from pathlib import Path

from triage.savings import law, rates
from triage.savings.banks import bank_name
from triage.savings.catalog import Bonus, Product
from triage.savings.facts import COUNTED, PER_INSTITUTION, kind, subject
from triage.texts import Language, Texts


def describe(product: Product, language: Language, today: date) -> list[str]:
    """The terms for someone who opens it today, one statement a line."""
    say = _texts(language)
    bare, full = (_rate_range(product, facts, today) for facts in (frozenset[str](), product.facts))
    lines = [say("terms.rates" if product.bonuses else "terms.rate", bare=bare, full=full)]
    if len(product.tiers) > 1 or product.bonuses:
        lines.append(tier_line(product, language))
    lines += [bonus_line(bonus, product, language, today) for bonus in product.bonuses]
    if product.bonus_cap is not None:
        lines.append(say("terms.cap", rate=percent(product.bonus_cap)))
    lines += [*_opening(product, say), say(f"payout.{product.payout}"), *caveats(product, language)]
    lines.append(say("terms.source", source=source(product.source, language), day=product.as_of))
    if product.is_stale(today):
        lines.append(say("terms.stale", days=law.STALE_AFTER_DAYS))
    return lines


def tier_line(product: Product, language: Language) -> str:
    say = _texts(language)
    if len(product.tiers) == 1:
        return say("tiers.flat", rate=percent(product.tiers[0].rate))
    overs = [0, *(tier.up_to or 0 for tier in product.tiers[:-1])]
    tiers = (
        say("tiers.tier", span=span(over, tier.up_to, language), rate=percent(tier.rate))
        for over, tier in zip(overs, product.tiers, strict=True)
    )
    return say(f"tiers.{product.tiering}", tiers=" / ".join(tiers))


def bonus_line(bonus: Bonus, product: Product, language: Language, today: date) -> str:
    say = _texts(language)
    needs = [fact_label(fact, language, product) for fact in bonus.needs]
    if bonus.any_of:
        choices = " / ".join(fact_label(fact, language, product) for fact in bonus.any_of)
        needs.append(say("bonus.any_of", count=bonus.at_least, choices=choices))
    if bonus.min_balance or bonus.max_balance is not None:
        needs.append(say("bonus.balance", span=span(bonus.min_balance - 1, bonus.max_balance, language)))
    line = say("bonus.line", rate=percent(bonus.rate), needs=" + ".join(needs) or say("bonus.everyone"))
    limits = "; ".join(_bonus_limits(bonus, say, today))
    return f"{line} ({limits})" if limits else line


def caveats(product: Product, language: Language) -> list[str]:
    """Where less is counted than the bank may pay, or the rules leave something out."""
    codes: list[str] = list(product.caveats)
    if product.tiering == "unstated" and len(product.tiers) > 1:
        codes.insert(0, "tiering_unstated")
    if product.needs_review and not codes and not product.is_capped:
        codes.append("needs_review")
    if product.is_capped:
        codes.insert(0, "capped")
    return [caveat(code, language) for code in codes]


def source(name: str, language: Language) -> str:
    say = _texts(language)
    return say(f"source.{name}") if f"source.{name}" in say else name


def conditions(product: Product, facts: Iterable[str], language: Language) -> list[str]:
    return [fact_label(fact, language, product) for fact in facts]


def caveat(code: str, language: Language) -> str:
    return _texts(language)(f"caveat.{code}")


def fact_label(fact: str, language: Language, product: Product | None = None) -> str:
    """A few words; given a product, with what it takes each month there."""
    say = _texts(language)
    label = say(f"label.{kind(fact)}", subject=_subject(fact, language))
    least = _least(fact, [product] if product else [], language)
    return say("label.with_least", label=label, least=least) if least else label


def fact_question(fact: str, products: Iterable[Product], language: Language) -> str:
    """A yes qualifies the saver for all of these products, so pass every one that the answer will serve."""
    say = _texts(language)
    behind = [product for product in products if fact in product.facts]
    names = ", ".join(product.name for product in behind)
    limit = won_short(law.DAILY_TRANSFER_LIMIT, language)
    question = say(f"question.{kind(fact)}", subject=_subject(fact, language), names=names, limit=limit)
    least = _least(fact, behind, language)
    return say("question.with_least", question=question, least=least) if least else question


def won(amount: int, language: Language) -> str:
    return _texts(language)("won", amount=f"{amount:,}")


def won_short(amount: int, language: Language) -> str:
    """As people say it, and never rounded: 1억 2,000만원, or 120 million won."""
    if language == "ko" and amount >= 10_000:
        groups = ((amount // 10**8, "억"), (amount // 10**4 % 10**4, "만"), (amount % 10**4, ""))
        return " ".join(f"{number:,}{unit}" for number, unit in groups if number) + "원"
    for size, unit in ((10**9, "billion"), (10**6, "million")):
        if amount >= size and amount % (size // 100) == 0:
            return f"{Decimal(amount) / size:,f} {unit} won"
    return won(amount, language)


def percent(rate: Decimal) -> str:
    """The number alone, with no trailing zeros."""
    return f"{rate.normalize():f}"


def span(over: int, up_to: int | None, language: Language) -> str:
    """A range of won. A bound just short of a round number is worded from that number."""
    say, ends = _texts(language), []
    if over > 0:
        key, bound = ("from", over + 1) if over % 10 == 9 else ("over", over)
        ends.append(say(f"span.{key}", won=won_short(bound, language)))
    if up_to is not None:
        key, bound = ("under", up_to + 1) if up_to % 10 == 9 else ("up_to", up_to)
        ends.append(say(f"span.{key}", won=won_short(bound, language)))
    return say("span.and").join(ends) or say("span.all")


def _texts(language: Language) -> Texts:
    return Texts(Path(__file__).with_name("texts"), language)


def _subject(fact: str, language: Language) -> str:
    return bank_name(subject(fact), language) if kind(fact) in PER_INSTITUTION else subject(fact)


def _rate_range(product: Product, facts: Set[str], today: date) -> str:
    schedules = [
        rates.schedule(product, facts, today, day) for day in rates.bonus_days(product, facts, today)
    ]
    schedules.append(rates.schedule(product, facts, today, today))
    paid = sorted({band.rate for schedule in schedules for regime in schedule for band in regime.bands})
    return percent(paid[0]) if len(paid) == 1 else f"{percent(paid[0])}–{percent(paid[-1])}"


def _least(fact: str, products: Iterable[Product], language: Language) -> str:
    least = max((product.minimums.get(kind(fact), 0) for product in products), default=0)
    if not least:
        return ""
    say = _texts(language)
    if kind(fact) in COUNTED:
        return say("least.count", count=least)
    return say("least.won", won=won_short(least, language))


def _bonus_limits(bonus: Bonus, say: Texts, today: date) -> Iterator[str]:
    if bonus.over or bonus.up_to is not None:
        yield say("bonus.slice", span=span(bonus.over, bonus.up_to, say.language))
    for key in ("from_next_month", "after_months", "months", "until", "open_from", "open_by", "group"):
        if value := getattr(bonus, key):
            yield say(f"bonus.{key}", value=value)
    start, stop = rates.bonus_period(bonus, today)
    if start == stop:
        yield say("bonus.closed")


def _opening(product: Product, say: Texts) -> Iterator[str]:
    who = [say(f"restricted.{product.restricted_to}")] if product.restricted_to else []
    who += [fact_label(fact, say.language, product) for fact in product.requires]
    yield say("terms.who", who=", ".join(who) or say("terms.anyone"))
    if product.min_balance or product.max_balance is not None:
        yield say("terms.limits", span=span(product.min_balance - 1, product.max_balance, say.language))
    if product.needs_parent:
        yield say("terms.parent")
    if product.exclusion_group:
        yield say("terms.exclusive")
    if product.channel != "unstated":
        yield say(f"channel.{product.channel}")
