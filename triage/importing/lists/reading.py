"""From files to the parking accounts in them, with an account of all that was left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from triage.errors import InvalidInput
from triage.formats.cells import date_orders, day_in
from triage.formats.tables import naming
from triage.importing.listing import Listing
from triage.importing.lists.fields import texts_by_field, to_listing, unused_titles
from triage.importing.lists.kinds import other_kind
from triage.importing.lists.records import Contents, read_contents
from triage.importing.lists.titles import REQUIRED, field_of

MAX_PRODUCTS = 10_000


@dataclass
class Lists:
    listings: list[Listing] = field(default_factory=list)
    other_kinds: Counter[str] = field(default_factory=Counter)
    left_out: list[str] = field(default_factory=list)  # Each with its file, its place and the reason.


def read_lists(paths: Iterable[Path], *, may_be_partial: bool = False) -> Lists:
    lists, pages = Lists(), []
    for path in paths:
        contents = read_contents(path)
        with naming(path):
            found = _read(contents)
        lists.listings += found.listings
        lists.other_kinds += found.other_kinds
        lists.left_out += [f"{path.name}: {remark}" for remark in found.left_out]
        if contents.whole_size is not None:
            pages.append(contents)
    if pages and not may_be_partial:
        check_whole(pages)
    return lists


def check_whole(pages: list[Contents]) -> None:
    """A page that is missing, or that came twice, would make products look withdrawn."""
    sizes = {page.whole_size for page in pages}
    count = len({(record.code, *record.cells) for page in pages for record in page.records})
    if sizes != {count}:
        announced = " or ".join(sorted(map(str, sizes)))
        raise InvalidInput(f"the pages hold {count} different products, but the list has {announced}")


def counted(kinds: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())


def _read(contents: Contents) -> Lists:
    if len(contents.records) > MAX_PRODUCTS:
        raise InvalidInput(f"the list is longer than the limit of {MAX_PRODUCTS:,} products")
    found = Lists(left_out=contents.left_out.copy())
    unused: dict[str, None] = {}
    days = {
        text for each in contents.records for title, text in each.cells if field_of(title) == "changed_on"
    }
    orders = date_orders([day_in(text) for text in days], is_expected=True)
    for record in contents.records:
        fields = {name: "\n".join(texts).strip() for name, texts in texts_by_field(record).items()}
        if not any(map(fields.get, REQUIRED)):
            found.left_out.append(f"{record.place}: it has no bank, name or rate")
        elif kind := other_kind(fields, record.heading):
            found.other_kinds[kind] += 1
            found.left_out.append(f"{record.place}, not a parking account ({kind}): {fields.get('name', '')}")
        else:
            with naming(record.place):
                found.listings.append(to_listing(record, orders))
            unused |= dict.fromkeys(" ".join(title.split()) for title in unused_titles(record))
    if unused:
        found.left_out.append(f"columns of no known meaning: {', '.join(unused)[:500]}")
    _check(found, contents)
    return found


def _check(found: Lists, contents: Contents) -> None:
    if found.other_kinds and not found.listings:
        raise InvalidInput(f"the list has no parking accounts, only {counted(found.other_kinds)}")
    if contents.records and not found.listings:
        raise InvalidInput(f"no product has the keys {', '.join(REQUIRED.values())}")
    if not found.listings:
        raise InvalidInput(
            "the list has no products; these sources do publish empty lists, so fetch it again"
        )
    if 0 < max(listing.top for listing in found.listings) < Decimal("0.1"):
        raise InvalidInput("every rate is below 0.1, so they look like fractions; write 3.5 for 3.5%")
