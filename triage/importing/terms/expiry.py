"""A time limit that stands apart from any bonus, and so may end the product's own rate."""

import re
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain

from triage.importing.terms.bonus_ranges import Fields
from triage.importing.terms.clauses import EXAMPLE, RATE, rates_in
from triage.importing.terms.dates import dates_in, every_date, period_in, with_year
from triage.importing.terms.draft import EXCEED, Draft
from triage.importing.terms.phrases import INTEREST, about_interest, facts_in, statements

_REASON = "the rate is paid for a limited time, so only the lowest is counted outside it"
_LENGTH = r"(?<![\d.월년])([1-9]\d{0,2})(개월|년|일|주)"
_TERM = (
    r"(?:(?:가입|계약|예치|적용|제공|보장|운용)기간|만기)[은는:(]*"
    r"(?:(?:가입|신규|개설)일?(?:로?부터|후))?"
    rf"(?:최[대장])?(?:\d+(?:개월|년|일)?(?:이상)?~?)??{_LENGTH}(?!이상|~|\d|단위|마다|전)|{_LENGTH}만기"
)
_LASTS = (
    rf"(?<!최근)(?<!직전)(?<!과거){_LENGTH}(?:간|동안|까지|만|한정|이내(?=[:연\d]))"
    rf"|(?:첫|최초|처음|최[대장]|(?:가입|신규|개설)일?(?:로?부터|이?후)){_LENGTH}(?!이[상후]|초과|경과|후|마다|단위|뒤)"
)
_THEN = rf"{_LENGTH}[이가]?(?:초과|이?후|경과|지나|뒤)"
_LATER = r"이?후|경과|부터|지나|뒤|초과시|개월초과|종료시"
_DROPS = r"인하|변경|전환|하락|조정|(?:보통예금|기본|일반)[가-힣]{0,4}(?:금리|이율)|미적용|미지급|않"
_APPLIES = rf"{INTEREST}|%|적용|제공|유효|한시|보장|전환"
_UNRELATED = (
    r"해지|재가입|이력|실적|거래가?없|무거래|평[잔균]|결산|계산|원가|출금|인출|이체|면제|판매|가입가능"
)
_BONUS = r"우대|보너스|가산|%p"
_OPEN_ENDED = r"한시적?(?:으로)?(?:적용|제공|금리)|(?:특판|행사|이벤트)종료(?:시|후)[^,]*(?:%|금리)"
_COUNTS = {"첫": "첫1", "한": "1", "두": "2", "세": "3", "석": "3"}
_DAYS = {"개월": 31, "년": 372, "일": 1, "주": 7}


def heed_expiry(draft: Draft) -> None:
    listing, rates = draft.listing, draft.tier_rates
    texts = (listing.rates, *listing.bonuses, listing.notes)
    said = [_in_figures(about_interest(x)) for x in chain(*map(statements, texts), draft.asides)]
    said = [x for x in said if not (re.search(EXAMPLE, x) or re.search("^[^,]*해지(?!급)", x))]
    if listing.base < listing.top:  # A bonus's own limit is read with the bonus.
        said = [x for x in said if not (re.search(_BONUS, x) or facts_in(x))]
    has_bonuses = bool(draft.bonuses) and listing.base < listing.top
    for line in said:
        if not (timing := _timing(line, listing.top, draft.fields["as_of"])):
            continue
        if has_bonuses and "기본" not in re.split(_LATER, line)[0]:
            if "%" not in line or listing.top in rates_in([line]):
                items = [_sooner(item, timing) for item in draft.bonuses]
                draft.replace_bonuses(
                    items, "a time limit stands apart from its bonus", "bonus_terms_unclear"
                )
            if not any(rate < min(rates) for rate in _later_rates([line])):
                continue
        later = [rate for rate in _later_rates(said) if rate < listing.top]
        floor = min(later, default=listing.base if listing.base < max(rates) else Decimal(0))
        is_of_the_top = listing.base < listing.top and not later and "기본" not in re.split(_LATER, line)[0]
        if not (is_of_the_top and max(rates) <= listing.base):
            _limit(draft, timing, floor)


def _in_figures(line: str) -> str:
    """Lengths and deadlines written in words, and without an aside on closing early."""
    line = re.sub("([첫한두세석])달", lambda count: f"{_COUNTS[count[1]]}개월", line)
    line = (
        re.sub("(?:올해|금년)?(?:연말|(?<=[해년])말)까지", "12월31일까지", line) if "20" not in line else line
    )
    return re.sub(r"\([^()]*해지[^()]*\)", "", line)


def _later_rates(said: list[str]) -> list[Decimal]:
    return [Decimal(found[1]) for x in said for found in re.finditer(rf"(?:{_LATER})[^%₩]{{0,40}}?{RATE}", x)]


def _timing(line: str, rate: Decimal, today: date) -> Fields:
    """When the rate is paid, as fields of a `Bonus`."""
    drops = re.search(_DROPS, line) or any(later < rate for later in _later_rates([line]))
    timing: Fields = {}
    lengths = [re.search(_TERM, line)]
    for part in re.split(r",(?!\d)", line):
        if re.search(_UNRELATED, part) or not re.search(_APPLIES, line):
            continue
        lengths += [re.search(_LASTS, part), re.search(_THEN, part) if drops else None]
        if not drops and (after := period_in(part).get("after_months")):
            timing["after_months"] = after
        days = dates_in(part := with_year(part, today.year))
        if (start := days.pop("open_from", today)) > today:
            days |= {"until": start - timedelta(1)} if drops else {"open_from": start}
        elif drops and start < today and any(later < rate for later in _later_rates([part])):
            days["until"] = start
        elif drops and not days and every_date(part)[-1:] > [today]:
            days["until"] = every_date(part)[-1] - timedelta(1)
        timing |= days
    for found in filter(None, lengths):
        count, unit = filter(None, found.groups())
        timing = _sooner(timing, {"months": min(int(count) * _DAYS[unit] // 31, 120)})
    return timing or ({"months": 0} if re.search(_OPEN_ENDED, line) else {})


def _sooner(item: Fields, timing: Fields) -> Fields:
    both = timing.keys() & {key for key, value in item.items() if value is not None}
    tighter = {"after_months": max, "open_from": max}
    return item | timing | {key: tighter.get(key, min)(item[key], timing[key]) for key in both}


def _limit(draft: Draft, timing: Fields, floor: Decimal) -> None:
    """What the tiers pay above the floor becomes a bonus that everyone gets, for that time."""
    tiers, is_flat = draft.fields["tiers"], draft.listing.base == draft.listing.top
    # A flat rate has no room for bonuses, so what was read as one is the rate itself.
    is_misread = is_flat and _REASON not in draft.doubts
    items = [] if is_misread else [_sooner(item, timing) for item in draft.bonuses]
    if (len(tiers) == 1 or draft.fields["tiering"] == "marginal") and not draft.fields.get("bonus_cap"):
        starts = [0, *(tier["up_to"] for tier in tiers[:-1])]
        items += [
            {"rate": tier["rate"] - floor, "over": start, "up_to": tier.get("up_to")} | timing
            for start, tier in zip(starts, tiers, strict=True)
            if tier["rate"] > floor
        ]
    if all(item["rate"] <= floor for item in draft.offered):  # The later rate was taken for a bonus.
        draft.doubts.pop(EXCEED, None)
    draft.fields["tiers"] = [tier | {"rate": min(tier["rate"], floor)} for tier in tiers]
    if len(set(draft.tier_rates)) == 1:
        draft.fields |= {"tiers": draft.fields["tiers"][-1:], "tiering": "marginal"}
    draft.replace_bonuses(items, _REASON, "not_modelled")
    draft.doubts[_REASON] = "not_modelled"
