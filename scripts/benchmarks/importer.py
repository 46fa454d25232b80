"""How exactly the importer reads a listing's terms, and how its time grows with the list.

    python scripts/benchmarks/importer.py LISTING... --labels LABELS.jsonl --as-of 2025-06-15

A label is a line of JSON: `bank`, `name`, `open`, `min`, `max`, the schedules `none` and `all`, and
`sure_none` and `sure_all`. A schedule lists regimes `{"upto": won, "bands": [[won, rate], …]}`.
"""

import argparse
import json
import time
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from triage.importing.lists.reading import read_lists
from triage.importing.terms.product import read_product
from triage.savings import rates
from triage.savings.facts import institution

TOLERANCE = Decimal("0.00005")  # Of the blended rate, which is reported to four decimals.


def labelled_schedule(regimes):
    return tuple(
        rates.Regime(regime["upto"], tuple(rates.Band(won, Decimal(str(r))) for won, r in regime["bands"]))
        for regime in regimes
    )


def differences(product, label, assume):
    """Our blended rate at its highest in the first year, less the label's, around every bound."""
    facts, opened = product.facts if assume == "all" else frozenset(), product.as_of
    days = [day for day in rates.bonus_days(product, facts, opened) if (day - opened).days < 365]
    ours = [rates.schedule(product, facts, opened, day) for day in [opened, *days]]
    theirs = labelled_schedule(label[assume])
    bounds = {part.up_to for s in [*ours, theirs] for regime in s for part in (regime, *regime.bands)} - {
        None
    }
    balances = {won + step for won in bounds for step in (-1, 0, 1, won // 2)} | {10**n for n in range(4, 12)}
    return [
        max(rates.blended_rate(schedule, won) for schedule in ours) - rates.blended_rate(theirs, won)
        for won in balances
        if max(label["min"] or 0, 1000) <= won <= (label["max"] or won)
    ]


def verdict(product, label):
    gaps = [gap for a in ("none", "all") if label[f"sure_{a}"] for gap in differences(product, label, a)]
    if max(gaps) > TOLERANCE:
        return "overstated"
    if min(gaps) < -TOLERANCE:
        return "understated"
    if abs(product.min_balance - (label["min"] or 0)) > 1 or product.max_balance != label["max"]:
        return "wrong limits"
    return "exact" if product.open_to_all == label["open"] else "wrongly closed"


def accuracy(products, labels):
    by_name = {(product.institution, "".join(product.name.split())): product for product in products}
    pairs = [(by_name.get((institution(x["bank"]), "".join(x["name"].split()))), x) for x in labels]
    pairs = [(product, label) for product, label in pairs if product]
    clear = [(p, label) for p, label in pairs if label["open"] and (label["sure_none"] or label["sure_all"])]
    verdicts = [verdict(product, label) for product, label in clear]
    for (product, _), result in zip(clear, verdicts, strict=True):
        if result != "exact":
            print(f"{result}: {product.bank} {product.name} ({product.needs_review or 'not flagged'})")
    wrong = [product for product, label in pairs if product.open_to_all != label["open"]]
    for product in wrong:
        print(f"wrongly {'open' if product.open_to_all else 'closed'}: {product.bank} {product.name}")
    print(f"{len(pairs)} labelled products, {len(clear)} of them clearly worded and open to all")
    for result in ("exact", "overstated"):
        print(
            f"{result}: {verdicts.count(result)} of {len(clear)}, {verdicts.count(result) / len(clear):.1%}"
        )
    counted = [verdict(product.counted(), label) for product, label in clear]
    print(f"before any review: {counted.count('exact')} exact, {counted.count('overstated')} overstated")
    print(f"open_to_all right: {len(pairs) - len(wrong)} of {len(pairs)}")
    print(f"flagged for review: {sum(bool(product.needs_review) for product, _ in pairs)} of {len(pairs)}")


def scaling(listings, as_of):
    from triage.importing.refresh import refresh

    seconds = []
    for copies in (1, 10):
        many = [replace(x, name=f"{x.name} {copies}-{n}호") for n in range(copies) for x in listings]
        start = time.process_time()
        refresh(refresh(None, many, as_of).catalog, many, as_of)
        seconds.append(time.process_time() - start)
        print(f"{len(many)} products imported, then refreshed: {seconds[-1]:.2f} s of CPU")
    print(f"ten times the list takes {seconds[1] / seconds[0]:.1f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("listing", type=Path, nargs="+")
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--as-of", type=date.fromisoformat, required=True)
    parser.add_argument("--scaling", action="store_true", help="also time ten times the list")
    arguments = parser.parse_args()
    listings = read_lists(arguments.listing).listings
    products = [read_product(listing, arguments.as_of) for listing in listings]
    if arguments.labels:
        lines = arguments.labels.read_text(encoding="utf-8").splitlines()
        accuracy(products, [json.loads(line) for line in lines if line.strip()])
    if arguments.scaling:
        scaling(listings, arguments.as_of)


if __name__ == "__main__":
    main()
