"""How much there is, where it is now, and how much must stay within reach."""

from datetime import date
from typing import Any

from triage.desks.parking.reader.tally import Tally, pair
from triage.desks.parking.reader.things import Thing

_COUPLE = 2


def read_amount(tally: Tally) -> None:
    _correct_another_deposit(tally)
    before = tally.value("amount")
    amount = _whole(tally) or before
    if amount is None:
        return
    amount += sum(each.won[0] for each in tally.take("more"))
    amount -= sum(each.won[0] for each in tally.take("less"))
    if factor := tally.take_one("amount_times"):
        amount = round(amount * factor.number)
    if amount != before or "amount" in tally.changes:
        tally.changes["amount"] = amount


def _correct_another_deposit(tally: Tally) -> None:
    """ "5천 아니고 2천" is of the deposit that was said to be 5천, unless the amount is 5천 too."""
    wrong = {won for each in tally.having("replaced") for won in each.won}
    existing = tally.value("existing") or {}
    banks = [bank for bank, won in existing.items() if won in wrong]
    if len(banks) == 1 and tally.value("amount") not in wrong and (right := tally.take_one("amount")):
        tally.changes["existing"] = {**existing, banks[0]: right.won[0]}


def _whole(tally: Tally) -> int | None:
    """The sum that is given outright, or else what the pieces add up to."""
    parts = sum(each.won[0] for each in tally.having("part"))
    balances = sum(each.won[0] for each in tally.having("balance"))
    if whole := tally.take_one("amount"):
        if whole.won[0] in (parts, parts + balances):
            tally.take("part")
        tally.changes["amount"] = whole.won[0]  # Even 0, when money is to flow in.
        return whole.won[0]
    if share := tally.take_one("each"):
        return share.won[0] * _COUPLE
    if tally.is_unsure_of("sum", "number"):
        return None  # That sum may be the whole, or one more piece.
    if tally.take("part") or (balances and not tally.value("amount")):
        return parts + balances
    return None


def read_reserve(tally: Tally) -> None:
    amount = tally.value("amount")
    if reserve := tally.take_one("reserve"):
        if reserve.won or amount:
            tally.changes["on_call"] = reserve.won[0] if reserve.won else round(amount * reserve.number)
        else:
            tally.refuse([reserve], "incomplete")
    elif amount and tally.says("on_call") and not tally.is_unsure_of("sum", "number"):
        tally.changes["on_call"] = amount


def read_holdings(tally: Tally) -> None:
    before = [dict(account) for account in tally.value("held") or ()]
    held = [dict(account) for account in before]
    names, balances = tally.take("held"), tally.take("balance")
    dates = pair(names, tally.having("opened"))
    for name, sums in pair(names, balances).items():
        if not sums and tally.is_unsure_of("sum", "number"):
            tally.refuse([name], "incomplete")
        elif not (sums or name.products) and len(names) == len(tally.having("current")) == 1:
            continue  # "케이뱅크에 2.2%로" gives the present rate.
        elif product := _product(tally, name):
            account = _account(held, product, is_new=tally.says("just_opened"))
            if sums:
                account["amount"] = sum(each.won[0] for each in sums)
            elif len(held) == 1 and "lies_there" in tally.cues and not tally.says("just_opened"):
                account["amount"] = account["amount"] or tally.value("amount") or 0
            for each in dates[name]:
                account["opened_on"] = _past_day(tally, each)
        elif len(sums) == 1 and len(tally.having("current")) == len(names):
            held.append({"rate": tally.having("current")[names.index(name)].number, "amount": sums[0].won[0]})
    if not names and len(balances) == len(tally.having("current")):
        rates = zip(balances, tally.having("current"), strict=True)
        held += [{"rate": rate.number, "amount": balance.won[0]} for balance, rate in rates]
    elif not names and "amount" not in tally.changes:
        tally.refuse(balances, "incomplete")
    if len(held) == len(before) + 1 and held[-1]["amount"] == tally.value("amount") and "rate" in held[-1]:
        held.pop()  # All the money at one rate is simply the present account.
    if held != before:
        tally.changes["held"] = held
        rates_used = {account.get("rate") for account in held}
        tally.used.update(each for each in tally.having("current") if each.number in rates_used)


def read_present_rate(tally: Tally) -> None:
    """A rate said of a listed product isn't taken: the catalog has that product's tiers."""
    rates = tally.take("current")
    is_of_a_product = any(each.role == "held" and each not in tally.refused for each in tally.things)
    if len({each.number for each in rates}) > 1 or (is_of_a_product and "held" in tally.changes):
        tally.refuse(rates, "aside" if is_of_a_product else "unsure")
    elif rates:
        tally.changes["current_rate"] = rates[0].number


def read_openings(tally: Tally) -> None:
    days = [_past_day(tally, each) for each in tally.take("opened")]
    is_dated = any(each.day and each not in tally.used for each in tally.things)
    if days:
        tally.changes["last_opened_on"] = max(days)
    elif tally.says("just_opened") and not (is_dated or tally.value("last_opened_on")):
        tally.changes["last_opened_on"] = tally.context.today
    elif tally.says("none_opened"):
        tally.changes["last_opened_on"] = None


def read_other_deposits(tally: Tally) -> None:
    names = tally.take("other_deposit")
    existing = dict(tally.value("existing") or {})
    for name, sums in pair(names, tally.take("elsewhere") if names else []).items():
        bank = one_bank(name)
        if bank and sums:
            existing[bank] = sum(each.won[0] for each in sums)
            tally.changes["existing"] = existing
        elif bank and tally.outside("nothing"):
            existing.pop(bank, None)
            tally.changes["existing"] = existing
        else:
            tally.refuse([name, *sums], "incomplete")


def one_bank(name: Thing) -> str | None:
    """ "신한" alone is the bank rather than 신한저축은행."""
    banks = [bank for bank in name.banks if "저축" not in bank] or list(name.banks)
    return banks[0] if len(banks) == 1 else None


def _product(tally: Tally, name: Thing) -> str | None:
    """A bank named alone means the product of it that is already spoken of, or its only ordinary one."""
    catalog = tally.context.catalog
    at_the_bank = [product for product in catalog.products if product.institution == one_bank(name)]
    ids = list(name.products) or [product.id for product in at_the_bank if product.open_to_all]
    spoken_of = {*tally.context.shown, *(account.get("product_id") for account in tally.value("held") or ())}
    ordinary = [id for id in ids if not catalog.product(id).pocket]
    for choice in (ids, [id for id in ids if id in spoken_of], ordinary):
        if len(choice) == 1:
            return choice[0]
    tally.refuse([name], "incomplete" if ids or name.word else "unlisted")
    return None


def _account(held: list[dict[str, Any]], product: str, *, is_new: bool) -> dict[str, Any]:
    for account in held:
        if account.get("product_id") == product:
            return account
    held.append({"product_id": product, "amount": 0, "limited": is_new})
    return held[-1]


def _past_day(tally: Tally, thing: Thing) -> date:
    """The latest day that it could be, which makes the wait for the next account the longest."""
    today = tally.context.today
    if thing.day and thing.day.past:
        return min(thing.day.past.last, today)
    return today - thing.lengths[0]
