"""How fast the advice is, how many questions it takes, and what it is worth.

Usage: python -m scripts.benchmarks.advice [speed] [scale] [interview] [dated] [worth]
"""

import random
import sys
from datetime import date, timedelta
from decimal import Decimal
from itertools import product as grid
from statistics import median, quantiles
from time import process_time

from triage.savings import (
    Catalog,
    Product,
    Saver,
    build_plans,
    choose_question,
    load_catalog,
    plan,
    rates,
    screen,
)
from triage.savings.calendar import next_opening
from triage.savings.facts import LIMIT_LIFT, ONE_BANK_ONLY
from triage.savings.interest import earn, earn_flat
from triage.savings.law import PROTECTION_LIMIT
from triage.savings.request import Flow, Held

TODAY = date(2026, 12, 28)
AMOUNTS = [million * 1_000_000 for million in (1, 3, 10, 30, 50, 100, 150, 250)]
MONTHS = (3, 6, 12, 24)


def speed(catalog: Catalog) -> list[float]:
    """CPU time of `plan`. Each call has an amount of its own, so that none finds its work in a cache."""
    plan(catalog, Saver(amount=7_654_321, months=5, assume="all"), TODAY)
    times, proven = [], 0
    for saver in savers(catalog):
        began = process_time()
        advice = plan(catalog, saver, TODAY)
        times.append(process_time() - began)
        proven += all(each.proven_best for each in advice.plans)
    print(f"three plans, {len(catalog.products)} products: {spread(times)}; {proven} of {len(times)} proven")
    return times


def scale(catalog: Catalog) -> None:
    small, large = speed(catalog), speed(ten_times(catalog))
    print(f"ten times the catalog takes {sum(large) / sum(small):.1f} times as long")


def interview(catalog: Catalog) -> None:
    times, shares = [], []
    for shift, (style, chance) in enumerate({"yes": 1, "no": 0, "mixed": 0.5}.items(), 1):
        counts, dice = [], random.Random(shift)
        for amount, months in grid(AMOUNTS, MONTHS):
            saver = Saver(amount=amount + shift * 10_000, months=months)
            while True:
                began = process_time()
                question = choose_question(catalog, saver, TODAY)
                times.append(process_time() - began)
                if not question:
                    break
                saver = saver.answering(question.fact, "yes" if dice.random() < chance else "no")
            counts.append(len(saver.answers))
            if style == "yes":
                ideal = Saver(amount=saver.amount, months=months, assume="all")
                shares.append(best_net(catalog, saver) / best_net(catalog, ideal))
        print(f"questions for a {style} saver: median {median(counts)}, most {max(counts)}")
    print(f"choosing a question: {spread(times)}")
    print(f"yes to all gets {min(shares):.1%} of the best plan at worst, {median(shares):.1%} at the median")


def dated(catalog: Catalog) -> None:
    """A year of monthly flows, two withdrawals and three held accounts, with and without a lifted limit."""
    plan(catalog, busy_saver(catalog, 99, "no"), TODAY)
    every = []
    for lift in ("yes", "no"):
        times, questions, proven = [], [], 0
        for seed in range(30):
            saver = busy_saver(catalog, seed, lift)
            began = process_time()
            advice = plan(catalog, saver, TODAY)
            times.append(process_time() - began)
            proven += all(each.proven_best for each in advice.plans)
            saver = saver.model_copy(update={"answers": {LIMIT_LIFT: lift}, "assume": "none"})
            began = process_time()
            choose_question(catalog, saver, TODAY)
            questions.append(process_time() - began)
        print(f"dated plans, limit_lift={lift}: {spread(times)}; {proven} of {len(times)} proven")
        print(f"  choosing a question: {spread(questions)}")
        every += times
    print(f"dated plans, all: {spread(every)}")


def busy_saver(catalog: Catalog, seed: int, lift: str) -> Saver:
    dice = random.Random(seed)
    amount = dice.choice(AMOUNTS[2:]) + seed * 10_000
    monthly = dice.choice([500_000, 1_000_000, 3_000_000, -amount // 400_000 * 10_000])
    flows = [Flow(on=TODAY + timedelta(dice.randint(1, 28)), amount=monthly, monthly=True)]
    for first, last in ((30, 150), (180, 330)):
        won = amount * dice.randint(10, 30) // 1_000_000 * 10_000
        flows.append(Flow(on=TODAY + timedelta(dice.randint(first, last)), amount=-won))
    usable = [each for each in catalog.products if each.open_to_all and not each.min_balance]
    held = [
        Held(
            product_id=product.id,
            amount=min(amount * dice.randint(0, 30) // 1_000_000 * 10_000, product.max_balance or amount),
            opened_on=TODAY - timedelta(dice.randint(10, 400)),
        )
        for product in dice.sample(usable, 3)
    ]
    return Saver(
        amount=amount,
        ends_on=rates.add_months(TODAY, 12),
        flows=tuple(flows),
        held=tuple(held),
        all_at_once=dice.random() < 0.5,
        assume=dice.choice(["none", "all"]),
        answers={LIMIT_LIFT: lift},
    )


def worth(catalog: Catalog) -> None:
    for assume in ("none", "all"):
        requests = [Saver(amount=a, months=m, assume=assume) for a, m in grid(AMOUNTS, MONTHS)]
        for name, rule in {"top headline": top_headline, "best rate first": best_rate_first}.items():
            nets = [(best_net(catalog, saver), rule(catalog, saver)) for saver in requests]
            shares, gains = [theirs / ours for ours, theirs in nets], [ours - theirs for ours, theirs in nets]
            print(
                f"assume={assume}: {name} earns {median(shares):.1%} of our net at the median"
                f" ({min(shares):.1%} to {max(shares):.1%}); we add {median(gains):,.0f} won,"
                f" at most {max(gains):,}"
            )


def top_headline(catalog: Catalog, saver: Saver) -> int:
    """All that protection allows goes into the eligible account with the highest published rate."""
    best = max(screen(catalog, saver, TODAY).eligible, key=lambda product: product.top_rate or 0)
    return carry_out(catalog, saver, {best: min(saver.amount, protected(catalog, saver, best))})


def best_rate_first(catalog: Catalog, saver: Saver) -> int:
    """Fill the slices that pay this saver most today, keeping the last account for all that is left."""
    screening, left = screen(catalog, saver, TODAY), saver.amount
    slices = []
    for product in screening.eligible:
        top = min(saver.amount, protected(catalog, saver, product))
        bands, over = rates.bands_at(rates.schedule(product, screening.held, TODAY, TODAY), top), 0
        for won, band in rates.slices(bands, top):
            slices.append((band.rate, won, over, product))
            over += won
    held: dict[Product, int] = {}
    for _, won, over, product in sorted(slices, key=lambda each: each[:2], reverse=True):
        if product not in held:
            last = len(held) == saver.max_accounts - 1
            takes_the_rest = won >= min(left, PROTECTION_LIMIT * 0.9)
            if len(held) == saver.max_accounts or (last and not takes_the_rest) or clashes(product, held):
                continue
        if left and over == held.get(product, 0):
            held[product] = over + min(won, left)
            left -= min(won, left)
    return carry_out(catalog, saver, held)


def clashes(product: Product, held: dict[Product, int]) -> bool:
    return any(o.institution == product.institution or o.facts & product.facts & ONE_BANK_ONLY for o in held)


def protected(catalog: Catalog, saver: Saver, product: Product) -> int:
    screening = screen(catalog, saver, TODAY)
    gross = earn(product, screening.held, [(TODAY, PROTECTION_LIMIT)], screening.end).gross
    return min(PROTECTION_LIMIT - gross, product.max_balance or PROTECTION_LIMIT)


def carry_out(catalog: Catalog, saver: Saver, held: dict[Product, int]) -> int:
    """Open the accounts 20 business days apart, the largest first, while the rest waits."""
    screening = screen(catalog, saver, TODAY)
    day, net, waiting = TODAY, 0, [(TODAY, saver.amount)]
    for product in sorted(held, key=held.__getitem__, reverse=True):
        net += earn(product, screening.held, [(day, held[product])], screening.end).net
        waiting.append((day, waiting[-1][1] - held[product]))
        day = next_opening(day, saver.opening_gap_days)
    return net + earn_flat(saver.current_rate, "quarterly", waiting, screening.end).net


def best_net(catalog: Catalog, saver: Saver) -> int:
    return build_plans(catalog, saver, TODAY)[-1].net


def savers(catalog: Catalog) -> list[Saver]:
    dice = random.Random(0)
    facts = sorted({LIMIT_LIFT}.union(*(p.facts for p in catalog.products if p.open_to_all)))
    facts = [fact for fact in facts if not fact.startswith("age_min")]
    return [
        saver
        for amount, months in grid(AMOUNTS, MONTHS)
        for saver in (
            Saver(amount=amount, months=months),
            Saver(amount=amount - 100_000, months=months, assume="all"),
            Saver(
                amount=amount - 200_000, months=months, answers={f: dice.choice(["yes", "no"]) for f in facts}
            ),
        )
    ]


def ten_times(catalog: Catalog) -> Catalog:
    """Nine more of each bank, with every rate moved by up to a tenth."""
    dice, products = random.Random(0), list(catalog.products)
    for copy, original in grid(range(1, 10), catalog.products):
        bank = f"{copy}{original.institution}"
        text = original.model_dump_json().replace(f":{original.institution}", f":{bank}")
        fields = Product.model_validate_json(text).model_dump()
        for part in (*fields["tiers"], *fields["bonuses"]):
            part["rate"] = round(part["rate"] * Decimal(dice.uniform(0.9, 1.1)), 2)
        group = original.exclusion_group and f"{copy}{original.exclusion_group}"
        products.append(
            Product(**fields | {"id": f"{copy}-{original.id}", "bank": bank, "exclusion_group": group})
        )
    return Catalog(products=tuple(products))


def spread(seconds: list[float]) -> str:
    p95 = quantiles(seconds, n=20)[-1]
    return f"p50 {median(seconds) * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, scale, interview, dated, worth)}
    for name in sys.argv[1:] or ("scale", "interview", "dated", "worth"):
        parts[name](load_catalog())
