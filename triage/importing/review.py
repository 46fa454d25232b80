"""The operator's side of the catalog: checking it, entering tiers, and saving."""

import os
import re
import shutil
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from triage.errors import InvalidInput
from triage.formats.text import read_bytes
from triage.importing.listing import ENTERED, OWN_PAGE
from triage.importing.lists.kinds import other_kind
from triage.importing.refresh import relisted, revise
from triage.importing.terms.bonuses import Block, bonus_fields, read_bonuses
from triage.importing.terms.clauses import RATE, clauses
from triage.importing.terms.draft import peak
from triage.importing.terms.phrases import lines
from triage.importing.terms.product import MAX_TERMS
from triage.importing.terms.tiers import is_unconditional, read_tiers
from triage.savings.catalog import Catalog, Product, dump_catalog
from triage.savings.wording import percent

_SETTLED_BY_TIERS = {"tiers_missing", "headline_moved", "not_modelled"}
_SETTLED_BY_BONUSES = {"bonus_size_unstated", "bonus_range_unclear", "bonus_terms_unclear"}


def problems(product: Product, today: date) -> tuple[list[str], list[str]]:
    """What makes it overstate, and what merely wants a look."""
    errors: list[str] = []
    warnings = [product.needs_review] if product.needs_review else []
    if product.top_rate is not None and (reached := peak(product)) > product.top_rate:
        note = f"the rules pay {percent(reached)}%, above the published {percent(product.top_rate)}%"
        # Some banks leave a bonus out of their top rate, but none leaves out a tier.
        (errors if max(tier.rate for tier in product.tiers) > product.top_rate else warnings).append(note)
    if kind := other_kind({"bank": product.bank, "name": product.name}):
        warnings.append(f"by its name it is no parking account ({kind})")
    if product.is_stale(today):
        warnings.append(f"the data of {product.as_of} is stale")
    return errors, warnings


def enter_terms(
    catalog: Catalog,
    product_id: str,
    today: date,
    *,
    tiers: str | None,
    bonuses: list[str],
    top: float | None,
    limit: str | None = None,
    reopen: bool = False,
) -> Catalog:
    """Replace one product's rules with those typed from the bank's page, and clear its flag."""
    old = catalog.product(product_id).as_read()
    if sum(map(len, [tiers or "", *bonuses])) > MAX_TERMS:
        raise InvalidInput(f"the terms are longer than the limit of {MAX_TERMS:,} characters")
    settled = (_SETTLED_BY_TIERS if tiers else set()) | (_SETTLED_BY_BONUSES if bonuses else set())
    caveats = [caveat for caveat in old.caveats if caveat not in (settled or {"headline_moved"})]
    # Bonuses alone don't confirm tiers that a new headline put in doubt.
    flag = "the bonuses are entered, but not the new tiers" if "headline_moved" in caveats else None
    changes: dict[str, Any] = {"needs_review": flag, "capped": bool(flag), "caveats": caveats}
    if limit:
        changes["max_balance"] = _typed_limit(limit)
    if reopen:
        changes["restricted_to"] = None
    if top is not None:
        if not 0 <= top <= 30:
            raise InvalidInput(f"--top {top} is not a rate; write an annual percentage up to 30, such as 3.5")
        rate = Decimal(str(top))
        changes |= {"top_rate": rate, "base_rate": old.base_rate and min(old.base_rate, rate)}
    if tiers:
        changes |= _typed_tiers(tiers) | {"as_of": max(today, old.as_of)}
    if bonuses:
        changes |= _typed_bonuses(bonuses)
    if (tiers or bonuses) and old.source not in ENTERED.values():
        changes["source"] = ENTERED.get(old.source, OWN_PAGE)
    try:
        new = revise(relisted(old), **changes)
    except ValidationError as error:
        raise InvalidInput(f"these terms make no valid product: {error.errors()[0]['msg']}") from error
    if (tiers or bonuses) and new.top_rate is not None and peak(new) > max(new.top_rate, peak(old)):
        raise InvalidInput(
            f"with its bonuses it would pay {percent(peak(new))}%, above the published top rate of "
            f"{percent(new.top_rate)}%; if the bank has raised it, pass the new one with --top"
        )
    return Catalog(products=tuple(new if product.id == old.id else product for product in catalog.products))


def _typed_limit(text: str) -> int | None:
    if text == "없음":
        return None
    if not (found := re.fullmatch(r"₩(\d+)|(\d{6,15})", "".join(lines(text)).replace(",", ""))):
        raise InvalidInput(f"--limit {text!r} is not one sum; write it as in 3천만원, or 없음")
    return int(found[1] or found[2])


def _typed_tiers(text: str) -> dict[str, Any]:
    typed = lines(text)
    rows = list(clauses(typed))
    understood = (
        rows and len(rows) == len(re.findall(RATE, "|".join(typed))) and all(map(is_unconditional, rows))
    )
    if understood and len(rows) == 1 and not rows[0].balance:
        return {"tiers": [{"rate": rows[0].rate}], "tiering": "marginal"}
    if not understood or not all(row.balance for row in rows):
        raise InvalidInput('give each tier its range and rate: "1억 이하분 3.0%, 초과분 1.0%", or just "3%"')
    fields, complete = read_tiers(rows, typed, Decimal(0))
    if not complete:
        raise InvalidInput(
            'the tiers leave a gap or overlap; cover every balance, ending as in "초과분 0.1%"'
        )
    if fields["tiering"] == "unstated":
        raise InvalidInput(
            "say how the tiers apply: 이하분 and 초과분 for slices, or 전액 for the whole balance"
        )
    return fields


def _typed_bonuses(texts: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"bonuses": [], "bonus_cap": None, "minimums": {}}
    for number, text in enumerate(texts if texts != ["없음"] else (), 1):
        found = read_bonuses([Block(lines(text), list(clauses(lines(text))))], [])
        group = f"ways-{number}" if len(found.items) > 1 else None
        read = bonus_fields([item | {"group": group} for item in found.items], None, found)
        if not read["bonuses"] or text.count("%") != 1:
            raise InvalidInput(f'{text!r}: give one condition and one rate, as in "마케팅 동의 시 0.2%"')
        fields["bonuses"] += read["bonuses"]
        fields["minimums"] |= read["minimums"]
    return fields


def save_catalog(catalog: Catalog, path: Path, *, back_up: bool = False) -> Path | None:
    """Replace the file in one step, so that a running service never reads half of it.

    With `back_up`, a different file that was there is kept, and its new path returned.
    """
    data, path, backup = dump_catalog(catalog).encode(), path.resolve(), None
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path}: not a regular file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
                if back_up and read_bytes(path) not in (data, b""):
                    backup = Path(shutil.copy2(path, path.with_name(f"{path.name}.bak")))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from error
    return backup
