"""`triage catalog`: import published product lists and review the result."""

from collections import Counter
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from service.commands.terminal import harmless
from triage.errors import InvalidInput

if TYPE_CHECKING:
    from triage.importing.refresh import Refresh
    from triage.savings.catalog import Catalog, Product

app = typer.Typer(
    help="Import, review and check the catalog of products.", no_args_is_help=True, rich_markup_mode=None
)

CatalogOption = Annotated[
    Path | None, typer.Option("--catalog", help="By default TRIAGE_CATALOG, or else the bundled catalog.")
]
DATE_FORMATS = ["%Y-%m-%d", "%Y.%m.%d", "%Y/%m/%d", "%Y%m%d"]


@app.command("import")
def import_lists(
    files: Annotated[list[Path], typer.Argument(help="xlsx, xls, HTML, CSV or JSON lists.")],
    as_of: Annotated[datetime, typer.Option(formats=DATE_FORMATS, metavar="DATE", help="The lists' date.")],
    out: Annotated[Path | None, typer.Option(help="Where to write; by default, the --into file.")] = None,
    into: Annotated[Path | None, typer.Option(help="The catalog to refresh.")] = None,
    gone: Annotated[
        Literal["suspend", "keep", "drop"], typer.Option(help="For products that have left their list.")
    ] = "suspend",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")] = False,
) -> None:
    """Write a catalog from published product lists."""
    from triage.importing.listings import read_listings
    from triage.importing.refresh import refresh, refuse_future_dates, warnings
    from triage.importing.review import save_catalog
    from triage.savings.catalog import load_catalog

    target = out or into
    if not (target or dry_run):
        raise InvalidInput("say where to write the catalog, with --out FILE or --into FILE")
    if target and target.resolve() in [file.resolve() for file in files]:
        raise InvalidInput(f"{target} is one of the lists; write the catalog to another file")
    listings = [listing for file in files for listing in read_listings(file)]
    refuse_future_dates(listings, as_of.date(), _today())
    result = refresh(load_catalog(into) if into else None, listings, as_of.date(), gone)
    _report(result, warnings(result, listings, as_of.date()))
    if dry_run or not target:
        _say("Dry run: nothing was written.")
        return
    backup = save_catalog(result.catalog, target, back_up=target != into or gone == "drop")
    _say(f"Wrote {len(result.catalog.products)} products to {target}.")
    if backup:
        _say(f"The file that was there is now {backup}.")


@app.command("list")
def list_products(
    catalog: CatalogOption = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only those that need review.")] = False,
) -> None:
    """List the products; first the flagged ones that could enter a plan."""
    from triage.importing.review import review_order

    for product in review_order(_load(catalog).products):
        if product.needs_review or not flagged:
            _say(_summary(product))
        if product.needs_review:
            _say(f"    review: {product.needs_review}")


@app.command()
def show(
    product_id: Annotated[str, typer.Argument(metavar="ID")],
    catalog: CatalogOption = None,
    language: Annotated[Literal["ko", "en"], typer.Option(help="Of the terms.")] = "en",
) -> None:
    """Show one product's rules, as savers are told them."""
    _show(_load(catalog).find(product_id), language)


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="The same as --catalog.")] = None,
    catalog: CatalogOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Check that the catalog loads and keeps to its published rates. Exits 1 if not."""
    from triage.importing.review import problems, review_order

    products, today = _load(file or catalog).products, _today()
    counts = Counter[str]()
    for product in review_order(products):
        for level, notes in zip(("error", "warning"), problems(product, today), strict=True):
            counts[level] += bool(notes)
            if notes:
                _say(f"{level}: {product.id}: {'; '.join(notes)}")
    _say(f"{len(products)} products: {counts['error']} with errors, {counts['warning']} with warnings.")
    raise typer.Exit(int(bool(counts["error"] or (strict and counts["warning"]))))


@app.command("set")
def set_terms(
    product_id: Annotated[str, typer.Argument(metavar="ID")],
    tiers: Annotated[str | None, typer.Option(help='As in "1억 이하분 3.0%, 초과분 1.0%".')] = None,
    bonus: Annotated[
        list[str] | None, typer.Option(help='As in "마케팅 동의 시 0.2%", once for each; or 없음.')
    ] = None,
    top: Annotated[float | None, typer.Option(help="The top rate, if the bank has changed it.")] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="The rules are right as they are.")] = False,
    catalog: Annotated[Path | None, typer.Option(help="By default TRIAGE_CATALOG.")] = None,
) -> None:
    """Enter a product's terms from the bank's page, and clear its review flag."""
    from triage.importing.review import enter_terms, save_catalog
    from triage.settings import load_settings

    if not (path := catalog or load_settings().catalog):
        raise InvalidInput("name the catalog to change, with --catalog FILE or TRIAGE_CATALOG")
    if not (tiers or bonus or reviewed):
        raise InvalidInput("give --tiers or --bonus, or --reviewed to accept the rules as they are")
    product_id = (old := _load(path)).find(product_id).id
    changed = enter_terms(old, product_id, _today(), tiers=tiers, bonuses=bonus or [], top=top)
    save_catalog(changed, path)
    _show(changed.product(product_id), "en")


def _load(path: Path | None) -> "Catalog":
    from triage.savings.catalog import load_catalog
    from triage.settings import load_settings

    return load_catalog(path or load_settings().catalog)


def _today() -> date:
    from triage.settings import load_settings

    return load_settings().date()


def _report(result: "Refresh", warnings: list[str]) -> None:
    from triage.importing.refresh import KEPT
    from triage.importing.review import review_order

    outcomes = ["new", "changed", "gone", "older", "repeated", "unchanged"]
    for change in sorted(result.changes, key=lambda change: outcomes.index(change.outcome)):
        if change.outcome != "unchanged" and change.detail != KEPT:
            _say(f"{change.outcome:8} {_summary(change.product)}{change.detail and ': '}{change.detail}")
    flagged = [product for product in review_order(result.catalog.products) if product.needs_review]
    gone = {change.product.id for change in result.changes if change.outcome == "gone"}
    for product in flagged:
        if product.id not in gone:
            _say(f"review   {product.id}: {product.needs_review}")
    for warning in warnings:
        _say(f"warning  {warning}")
    counts = Counter[str](change.outcome for change in result.changes)
    _say(", ".join(f"{counts[outcome]} {outcome}" for outcome in outcomes) + f"; {len(flagged)} need review.")


def _summary(product: "Product") -> str:
    rates = "" if product.top_rate is None else f"  {product.base_rate or 0}–{product.top_rate}%"
    access = "" if product.open_to_all else "  (not open to all)"
    return f"{product.id}  {product.bank} {product.name}{rates}  {product.as_of}{access}"


def _show(product: "Product", language: Literal["ko", "en"]) -> None:
    from triage.savings.wording import describe

    _say(_summary(product))
    for line in describe(product, language, _today()):
        _say(f"  {line}")
    if product.needs_review:
        _say(f"  review: {product.needs_review}")


def _say(line: str) -> None:
    """Plain text, so a bracket in a name is never markup, and one line, so the output can be searched."""
    typer.echo(harmless(line).replace("\n", " "))
