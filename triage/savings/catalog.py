"""The catalog of parking accounts and its file format. Every bound is inclusive unless named `over`."""

import hashlib
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Set
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from triage.errors import InvalidInput, NotFound
from triage.formats.text import read_text
from triage.savings.banks import bank_name
from triage.savings.facts import institution, kind, qualify, true_of_every_adult
from triage.savings.law import STALE_AFTER_DAYS

VERSION = 1
MAX_RATE = 30
BUNDLED = Path(__file__).with_name("catalog.toml")


def _plain(rate: Decimal) -> Decimal:
    """3.50 and 3.5 must give the same file and the same revision."""
    return Decimal(f"{abs(rate).normalize():f}")


Rate = Annotated[Decimal, Field(ge=0, le=MAX_RATE, decimal_places=4), AfterValidator(_plain)]
Won = Annotated[int, Field(ge=0, le=10**15, strict=True)]
Months = Annotated[int, Field(ge=0, le=120, strict=True)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Payout = Literal["daily", "monthly", "quarterly", "half_yearly", "yearly", "end"]
Restriction = Literal["group", "business", "challenge", "auto_save", "occupation", "other"]
# Why less is counted than the bank may pay, or what the rules can't state. Each has a text for savers.
Caveat = Literal[
    "tiers_missing",
    "bonus_size_unstated",
    "bonus_range_unclear",
    "bonus_terms_unclear",
    "payout_unstated",
    "not_modelled",
    "early_closure",
    "headline_moved",
]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Tier(_Frozen):
    up_to: Won | None = None
    rate: Rate


class Bonus(_Frozen):
    """Percentage points on top of the tiers. With no `needs` and no `any_of` it is paid to everyone."""

    rate: Rate
    needs: tuple[str, ...] = ()  # Every one of these facts,
    any_of: tuple[str, ...] = ()  # and `at_least` of these.
    at_least: int = Field(default=1, ge=1)
    group: Name | None = None  # Either/or: of the bonuses in one group only the highest is paid.
    over: Won = 0  # The slice of the balance that earns it.
    up_to: Won | None = None
    min_balance: Won = 0  # Nothing is paid while the whole balance is outside these.
    max_balance: Won | None = None
    from_next_month: bool = False  # Starts on the first of the month after opening.
    after_months: Months = 0  # Starts and ends this many months after opening.
    months: Months | None = None
    until: date | None = None  # The last day that earns it.
    open_from: date | None = None  # The sign-up window.
    open_by: date | None = None

    @property
    def facts(self) -> frozenset[str]:
        return frozenset(self.needs + self.any_of)

    def is_met(self, facts: Set[str]) -> bool:
        enough = not self.any_of or sum(fact in facts for fact in self.any_of) >= self.at_least
        return enough and all(fact in facts for fact in self.needs)

    @model_validator(mode="after")
    def _can_be_earned(self) -> Self:
        if self.at_least > max(len(set(self.any_of)), 1):
            raise ValueError("at_least is more than the number of facts in any_of")
        if len(set(self.any_of)) < len(self.any_of):
            raise ValueError("any_of names a fact twice")
        _in_order(self.over + 1, self.up_to, "up_to must be more than over")
        _in_order(self.min_balance, self.max_balance, "max_balance is less than min_balance")
        _in_order(self.after_months + 1, self.months, "months must be more than after_months")
        _in_order(self.open_from, self.open_by, "open_by is before open_from")
        return self


class Product(_Frozen):
    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=120)]
    bank: Name
    bank_en: Name | None = None  # For a bank that `banks.toml` doesn't know.
    name: Name
    source: Name
    as_of: date  # When the list was disclosed or checked: staleness counts from here.
    changed_on: date | None = None  # When the bank last changed its entry.
    base_rate: Rate | None = None  # The published headlines. No interest is computed from them.
    top_rate: Rate | None = None
    top_over: Won = 0  # The balances published for the top rate. They only order the review.
    top_up_to: Won | None = None
    payout: Payout = "quarterly"
    channel: Literal["app", "web", "branch", "any", "unstated"] = "unstated"
    restricted_to: Restriction | None = None
    requires: tuple[str, ...] = ()  # Facts needed to open it.
    needs_parent: bool = False  # Lives inside another account at that bank.
    pocket: bool = False  # Opens at once, with no new transfer limit, for a customer of that bank.
    exclusion_group: Name | None = None  # A saver can hold one product of a group.
    min_balance: Won = 0
    max_balance: Won | None = None
    tiering: Literal["marginal", "whole", "unstated"] = "marginal"  # Unstated: whichever pays less.
    tiers: tuple[Tier, ...]
    bonuses: tuple[Bonus, ...] = ()
    bonus_cap: Rate | None = None
    # What a kind of fact takes each month: won, but a count for `autopay` and `app_transfer`.
    minimums: dict[str, Won] = {}
    caveats: tuple[Caveat, ...] = ()
    needs_review: str | None = None  # The reason, for the operator.
    capped: bool = False  # While it needs review, a catalog counts no more than `base_rate`.
    terms_hash: str | None = None
    _as_read: "Product | None" = PrivateAttr(default=None)

    def __hash__(self) -> int:
        return hash((self.id, self.tiers))

    @property
    def institution(self) -> str:
        return institution(self.bank)

    @property
    def savings_bank(self) -> bool:
        return "저축은행" in self.institution

    @property
    def facts(self) -> frozenset[str]:
        """Every fact that opening it or one of its bonuses depends on."""
        return frozenset(self.requires).union(*(bonus.facts for bonus in self.bonuses))

    @property
    def open_to_all(self) -> bool:
        """Any adult resident who is new to the bank can open it and keep a lump sum in it."""
        return self.restricted_to is None and all(kind(fact) == "first_customer" for fact in self.requires)

    @property
    def is_capped(self) -> bool:
        return self.capped and bool(self.needs_review)

    def bank_name(self, language: str) -> str:
        if language == "en" and self.bank_en:
            return self.bank_en
        return bank_name(self.bank, language)

    def as_read(self) -> "Product":
        """With the rules that wait for review. For the file and the operator, never for a saver."""
        return self._as_read or self

    def counted(self) -> "Product":
        """With the rules that advice may rest on: if capped, no bonus, and no tier above the base rate."""
        if not self.is_capped or self._as_read:
            return self
        ceiling = min(tier.rate for tier in self.tiers) if self.base_rate is None else self.base_rate
        tiers = [Tier(up_to=tier.up_to, rate=min(tier.rate, ceiling)) for tier in self.tiers]
        steps = [tier for tier, above in pairwise(tiers) if tier.rate != above.rate]
        rules: dict[str, Any] = {
            "tiers": (*steps, tiers[-1]),
            "bonuses": (),
            "bonus_cap": None,
            "minimums": {},
        }
        product = self.model_copy(update=rules)
        product._as_read = self
        return product

    def is_stale(self, today: date) -> bool:
        return (today - self.as_of).days > STALE_AFTER_DAYS

    @field_validator("tiers")
    @classmethod
    def _tiers_cover_every_balance(cls, tiers: tuple[Tier, ...]) -> tuple[Tier, ...]:
        if not tiers or tiers[-1].up_to is not None:
            raise ValueError("end with a tier that has no up_to, for the rest of the balance")
        if any(low >= high for low, high in pairwise([0, *(tier.up_to or 0 for tier in tiers[:-1])])):
            raise ValueError("each tier but the last needs an up_to higher than the one before")
        return tiers

    @field_validator("requires")
    @classmethod
    def _qualify_requires(cls, facts: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        return tuple(fact for fact in _qualified(facts, info) if not true_of_every_adult(fact))

    @field_validator("bonuses")
    @classmethod
    def _qualify_bonuses(cls, bonuses: tuple[Bonus, ...], info: ValidationInfo) -> tuple[Bonus, ...]:
        return tuple(
            bonus.model_copy(update={k: _qualified(getattr(bonus, k), info) for k in ("needs", "any_of")})
            for bonus in bonuses
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _in_order(max(self.min_balance, 1), self.max_balance, "max_balance is 0 or less than min_balance")
        if unused := self.minimums.keys() - {kind(fact) for fact in self.facts}:
            raise ValueError(f"minimums names {min(unused)!r}, which no bonus needs")
        return self


class Catalog(_Frozen):
    version: Literal[1] = 1
    products: tuple[Product, ...]

    @property
    def as_of(self) -> date:
        """The newest of the products' dates."""
        return max(product.as_of for product in self.products)

    @property
    def revision(self) -> str:
        """Changes with the content, but not with comments or layout."""
        return _digest(self.model_dump_json(exclude_defaults=True))

    def product(self, product_id: str) -> Product:
        for product in self.products:
            if product.id == product_id:
                return product
        raise NotFound(f"no product has the id {product_id!r}", code="unknown_product")

    def find(self, wanted: str) -> Product:
        """By its id, or else by words of its bank and name that fit no other product."""
        words = wanted.casefold().split()
        found = [p for p in self.products if all(word in f"{p.bank} {p.name}".casefold() for word in words)]
        if not found or any(product.id == wanted for product in self.products):
            return self.product(wanted)
        if len(found) > 1:
            raise InvalidInput(f"{wanted!r} fits several products: {', '.join(p.id for p in found[:10])}")
        return found[0]

    @field_validator("products")
    @classmethod
    def _ids_are_unique(cls, products: tuple[Product, ...]) -> tuple[Product, ...]:
        if not products:
            raise ValueError("the catalog is empty")
        [(commonest, count)] = Counter(product.id for product in products).most_common(1)
        if count > 1:
            raise ValueError(f"{count} products have the id {commonest!r}")
        return products

    @field_validator("products")
    @classmethod
    def _hold_no_doubtful_rate(cls, products: tuple[Product, ...]) -> tuple[Product, ...]:
        """Every plan, ranking and quote takes its products from here, so none can miss the cap."""
        return tuple(product.counted() for product in products)


def load_catalog(path: Path | str | None = None) -> Catalog:
    """Read a catalog file, whatever its name; with no path, the bundled one."""
    path = Path(path or BUNDLED)
    try:
        data = tomllib.loads(read_text(path), parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path}: not a catalog in TOML: {error}") from error
    _check_version(data.get("version"), path)
    try:
        return Catalog.model_validate(data)
    except ValidationError as error:
        raise InvalidInput(f"{path}: {_first_problem(error, data)}") from error


def dump_catalog(catalog: Catalog) -> str:
    blocks = [f"version = {VERSION}\n", *(_dump_product(product.as_read()) for product in catalog.products)]
    return "\n".join(blocks)


def terms_hash(*texts: str | None) -> str:
    """Identifies published terms despite spacing, width, case and punctuation; 1.5 stays apart from 15."""
    text = unicodedata.normalize("NFKC", "".join(text or "" for text in texts)).casefold()
    padded = f" {text} "
    kept = (
        char
        for before, char, after in zip(padded, text, padded[2:], strict=False)
        if char.isalnum() or char in "<>≤≥" or (char == "." and before.isdigit() and after.isdigit())
    )
    return _digest("".join(kept))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _in_order(low: Any, high: Any, problem: str) -> None:
    if low is not None and high is not None and low > high:
        raise ValueError(problem)


def _qualified(facts: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    return tuple(qualify(fact, info.data.get("bank", "")) for fact in facts)


def _check_version(version: object, path: Path) -> None:
    if type(version) is int and version > VERSION:
        raise InvalidInput(f"{path}: catalog version {version} is newer than {VERSION}; upgrade Triage")
    if type(version) is not int or version != VERSION:
        raise InvalidInput(f"{path}: a catalog starts with `version = {VERSION}`")


def _first_problem(error: ValidationError, data: dict[str, Any]) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = [f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
    match problem["loc"]:
        case ("products", int(index), *_) if isinstance(entry := data["products"][index], dict):
            place[:2] = [f"product {entry.get('id', index + 1)!r}"]
    cause = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
    return ": ".join([*place, cause.removeprefix("Value error, ")])


def _dump_product(product: Product) -> str:
    fields = product.model_dump(exclude_defaults=True) | {"payout": product.payout}
    lines = [f"{key} = {_toml(fields[key], product)}\n" for key in Product.model_fields if key in fields]
    return "[[products]]\n" + "".join(lines)


def _toml(value: Any, product: Product) -> str:
    """One line for each tier and bonus, which no TOML writer offers."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item, product)}" for key, item in value.items()) + " }"
    if isinstance(value, tuple):
        own = f":{product.institution}"
        items = [_toml(item.removesuffix(own) if isinstance(item, str) else item, product) for item in value]
        if len(value) > 1 and isinstance(value[0], dict):
            return "[\n" + "".join(f"  {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    if type(value) is int:
        return f"{value:_}"
    return tomli_w.dumps({"": value}).removeprefix('"" = ').rstrip("\n")
