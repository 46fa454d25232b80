"""Which accounts a plan may use, and the conditions that the saver volunteers."""

from collections.abc import Iterable

from triage.desks.parking.reader.money import one_bank
from triage.desks.parking.reader.tally import Tally
from triage.desks.parking.reader.things import Thing
from triage.savings import facts

_DEFAULT_ACCOUNTS = 3
_LISTS_OF_NAMES = ("excluded_banks", "excluded_products", "only_banks")


def read_limits(tally: Tally) -> None:
    _read_accounts(tally)
    if least := tally.take_one("least"):
        tally.changes["min_rate"] = least.number
    for channel in ("app_only", "branch_only"):
        if tally.says(channel) or (tally.says("any_channel") and tally.value(channel)):
            tally.changes[channel] = tally.says(channel)
    for name in tally.take("exclude"):
        _exclude(tally, name)
    for name in tally.take("include"):
        _include(tally, name)
    _keep_only(tally, tally.take("only"))


def read_conditions(tally: Tally) -> None:
    for each in tally.take("can", "cannot"):
        _settle(tally, each.word, is_met=each.role == "can")
    read_customers(tally)
    if age := tally.take_one("age"):
        for fact in _facts(tally, *facts.AGES):
            bound = int(facts.subject(fact))
            is_met = age.number >= bound if facts.kind(fact) == "age_min" else age.number <= bound
            _settle(tally, fact, is_met=is_met)


def read_customers(tally: Tally) -> None:
    for name in tally.take("customer", "new"):
        if name.word == "savings_banks" and name.role == "new":
            for fact in _facts(tally, "first_customer"):
                if "저축" in fact:
                    _settle(tally, fact, is_met=True)
        elif bank := one_bank(name):
            if any(product.institution == bank for product in tally.context.catalog.products):
                _settle(tally, f"first_customer:{bank}", is_met=name.role == "new")
            else:
                tally.refuse([name], "aside")
        elif not tally.context.question:
            tally.refuse([name], "incomplete")


def _facts(tally: Tally, *kinds: str) -> list[str]:
    named = {fact for product in tally.context.catalog.products for fact in product.facts}
    return sorted(fact for fact in named if facts.kind(fact) in kinds)


def _settle(tally: Tally, fact: str, *, is_met: bool) -> None:
    tally.changes.setdefault("answers", {})[fact] = "yes" if is_met else "no"


def _read_accounts(tally: Tally) -> None:
    if most := tally.take_one("accounts"):
        tally.changes["max_accounts"] = int(most.number)
        return
    for step in tally.take("more_accounts", "fewer_accounts"):
        now = tally.context.accounts_used or tally.value("max_accounts") or _DEFAULT_ACCOUNTS
        tally.changes["max_accounts"] = now + int(step.number) * (1 if step.role == "more_accounts" else -1)


def _exclude(tally: Tally, name: Thing) -> None:
    if name.word == "savings_banks":
        tally.changes["savings_banks"] = False
    elif name.products:
        _add(tally, "excluded_products", name.products)
    elif name.banks:
        _add(tally, "excluded_banks", _listed(tally, name))
    elif name.word == "banks":
        tally.changes["only_banks"] = _savings_banks(tally)
    else:
        tally.refuse([name], "incomplete" if name.word else "unlisted")


def _include(tally: Tally, name: Thing) -> None:
    catalog = tally.context.catalog
    if name.word == "left_out":
        if any(each.kind == "name" and each.word != "left_out" for each in tally.things):
            return  # "하나은행 제외한 거" is that bank alone.
        tally.changes |= {field: [] for field in _LISTS_OF_NAMES if tally.value(field)}
    if name.word in ("savings_banks", "left_out"):
        if tally.value("savings_banks") is False:
            tally.changes["savings_banks"] = True
        return
    if not (name.banks or name.word):
        tally.refuse([name], "unlisted")
    own = name.products or [product.id for product in catalog.products if product.institution in name.banks]
    for field, taken_back in (("excluded_banks", name.banks), ("excluded_products", own)):
        left_out = list(tally.value(field) or ())
        if set(left_out) & set(taken_back):
            tally.changes[field] = [each for each in left_out if each not in taken_back]
    if tally.value("only_banks"):
        _add(tally, "only_banks", _listed(tally, name))


def _keep_only(tally: Tally, names: list[Thing]) -> None:
    banks = [bank for name in names for bank in _listed(tally, name)]
    for name in names:
        if name.word == "banks":
            tally.changes["savings_banks"] = False
        elif name.word == "savings_banks":
            banks += _savings_banks(tally)
        elif not name.banks:
            tally.refuse([name], "incomplete" if name.word else "unlisted")
    if banks:
        tally.changes["only_banks"] = list(dict.fromkeys(banks))
        chosen = {bank for name in names if not name.word for bank in name.banks}
        if chosen & set(left_out := tally.value("excluded_banks") or ()):
            tally.changes["excluded_banks"] = [bank for bank in left_out if bank not in chosen]


def _listed(tally: Tally, name: Thing) -> list[str]:
    """Of the banks that "신한" could be, those in the catalog. If none is, the request will say so."""
    listed = {product.institution for product in tally.context.catalog.products}
    return [bank for bank in name.banks if bank in listed] or list(name.banks)


def _add(tally: Tally, field: str, values: Iterable[str]) -> None:
    tally.changes[field] = list(dict.fromkeys([*(tally.value(field) or ()), *values]))


def _savings_banks(tally: Tally) -> list[str]:
    return sorted({each.institution for each in tally.context.catalog.products if "저축" in each.institution})
