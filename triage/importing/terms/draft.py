"""A product while its terms are being read, with the doubts that arise."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from triage.importing.listing import Listing
from triage.importing.terms.bonus_ranges import Fields
from triage.importing.terms.bonuses import Bonuses, bonus_fields
from triage.importing.terms.phrases import INTEREST, Range, lines, ranges
from triage.savings.catalog import Caveat, Product
from triage.savings.rates import bonus_days, schedule, top_rate

INCLUDES = "the tiers are taken to include the bonuses"
UNREAD = "closed to plans, since this could not be read"
EXCEED = "the bonuses exceed the published top rate, so none is counted"


@dataclass
class Draft:
    listing: Listing
    fields: dict[str, Any]
    doubts: dict[str, Caveat | None] = field(default_factory=dict)
    offered: list[Fields] = field(default_factory=list)  # Every bonus in the terms, counted or not.

    def product(self, **changes: Any) -> Product:
        caveats = [*self.fields["caveats"], *filter(None, self.doubts.values())]
        review = {"needs_review": "; ".join(self.doubts) or None, "capped": bool(self.doubts)}
        return Product.model_validate(
            self.fields | changes | review | {"caveats": list(dict.fromkeys(caveats))}
        )

    def flatten(self, reason: str, rate: Decimal) -> None:
        self.fields |= {"tiers": [{"rate": rate}], "tiering": "marginal"}
        self.doubts[reason] = "tiers_missing"

    def close(self, reason: str) -> None:
        self.fields["restricted_to"] = "other"
        self.doubts[reason] = None

    def close_as_unread(self, what: str) -> None:
        """A limit that can't be read is not the same as none."""
        quoted = " ".join(what.replace(";", ",").split())[:120]
        self.fields["restricted_to"] = self.fields.get("restricted_to") or "other"
        self.doubts[f"{UNREAD} ({quoted})"] = None

    def replace_bonuses(self, items: list[Fields], reason: str, caveat: Caveat) -> None:
        """The reason is recorded only if something changes."""
        old = self.product()
        fields = bonus_fields(items, old.bonus_cap, Bonuses(minimums=old.minimums))
        if fields["bonuses"] != self.fields.get("bonuses", []):
            self.fields |= fields
            self.doubts[reason] = caveat

    @property
    def bonuses(self) -> list[Fields]:
        return [bonus.model_dump() for bonus in self.fields.get("bonuses", ())]

    @property
    def asides(self) -> list[str]:
        """What the fields for limits and for who may open say about rates."""
        said = lines(f"{self.listing.limit}\n{self.listing.who}")
        return [line for line in said if re.search(f"{INTEREST}|%", line)]

    @property
    def states_range(self) -> bool:
        return bool(self.listing.top_range) or "max_balance" in self.fields

    @property
    def tier_rates(self) -> list[Decimal]:
        return [tier["rate"] for tier in self.fields["tiers"]]


def peak(product: Product) -> Decimal:
    """The highest rate on any won and day, for someone who opens it now and meets every condition."""
    opened, facts = product.as_of, product.facts
    starts_later = any(b.after_months or b.from_next_month for b in product.bonuses)
    days = [opened, *(bonus_days(product, facts, opened) if starts_later else ())]
    return max(top_rate(schedule(product, facts, opened, day)) for day in days)


def top_range(listing: Listing) -> Range | None:
    text = "".join(lines(listing.top_range[:100]))
    text += "이하" if re.fullmatch(r"₩\d+", text) else ""
    return next((found for found in ranges(text) if found.over or found.up_to), None)
