"""`triage catalog`: fetch or import published product lists, and review the result."""

from collections import Counter
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from service.commands.terminal import harmless
from triage.errors import InvalidInput

if TYPE_CHECKING:
    from triage.importing.refresh import Refresh, WhenGone
    from triage.savings.catalog import Catalog, Product

app = typer.Typer(
    help="Fetch, import, review and check the catalog of products.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

CatalogOption = Annotated[
    Path | None, typer.Option("--catalog", help="By default TRIAGE_CATALOG, or else the bundled catalog.")
]
OutOption = Annotated[Path | None, typer.Option(help="Where to write; by default, the --into file.")]
IntoOption = Annotated[Path | None, typer.Option(help="The catalog to refresh.")]
GoneOption = Annotated[
    Literal["suspend", "keep", "drop"], typer.Option(help="For products that have left their list.")
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Report, but write no catalog.")]
DATE_FORMATS = ["%Y-%m-%d", "%Y.%m.%d", "%Y/%m/%d", "%Y%m%d"]


@app.command("import")
def import_lists(
    files: Annotated[list[Path], typer.Argument(help="xlsx, xls, HTML, CSV or JSON lists.")],
    as_of: Annotated[datetime, typer.Option(formats=DATE_FORMATS, metavar="DATE", help="The lists' date.")],
    out: OutOption = None,
    into: IntoOption = None,
    gone: GoneOption = "suspend",
    dry_run: DryRunOption = False,
) -> None:
    """Write a catalog from published product lists."""
    target = _target(out, into, dry_run)
    if target and target.resolve() in [file.resolve() for file in files]:
        raise InvalidInput(f"{target} is one of the lists; write the catalog to another file")
    result = _refresh(files, into, as_of.date(), gone)
    _write(result, None if dry_run else target, back_up=target != into or gone == "drop")


@app.command()
def fetch(
    out: OutOption = None,
    into: IntoOption = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=DATE_FORMATS, metavar="DATE", help="By default, today.")
    ] = None,
    gone: GoneOption = "suspend",
    dry_run: DryRunOption = False,
    only: Annotated[Literal["banks", "savings-banks"] | None, typer.Option(help="Fetch one list.")] = None,
    replies: Annotated[
        Path | None, typer.Option(help="Where to keep the replies; by default, fetched/ beside the catalog.")
    ] = None,
    banks_url: Annotated[str | None, typer.Option(help="Another address for 은행연합회's list.")] = None,
    savings_banks_url: Annotated[str | None, typer.Option(help="The same for 저축은행중앙회's.")] = None,
) -> None:
    """Download both associations' lists, and import them into --into or TRIAGE_CATALOG.

    Neither site has a documented API. Whether their terms allow this is yours to check.
    """
    from triage.importing.fetch import fetch_lists
    from triage.importing.listing import BANKS, SAVINGS_BANKS
    from triage.importing.refresh import refuse_future_dates, refuse_mass_withdrawal
    from triage.settings import load_settings

    if not (out or into):
        into = load_settings().catalog
    target, day = _target(out, into, dry_run), as_of.date() if as_of else _today()
    # What can be refused without the sites is refused before they are asked.
    before = _load(into) if into else None
    refuse_future_dates([], day, _today())
    sources = {"banks": (BANKS, banks_url), "savings-banks": (SAVINGS_BANKS, savings_banks_url)}
    folder = replies or (target or Path()).parent / "fetched"
    folder /= f"{_today()}-{datetime.now():%H%M%S-%f}"
    _say(f"Fetching. The replies are kept in {folder}.")
    files = fetch_lists([sources[only]] if only else sources.values(), folder)
    result = _refresh(files, into, day, gone)
    if before and gone != "keep":
        refuse_mass_withdrawal(before, result)
    _write(result, None if dry_run else target, back_up=True)


@app.command("list")
def list_products(
    catalog: CatalogOption = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only those that need review.")] = False,
) -> None:
    """List the products; first the flagged ones, by what a review could add for a typical saver."""
    from triage.importing.priority import review_order

    for product, worth in review_order(_load(catalog)):
        if product.needs_review or not flagged:
            _say(_summary(product))
        if product.needs_review:
            _say(f"    review: {_review(product, worth)}")


@app.command()
def show(
    product_id: Annotated[str, typer.Argument(metavar="ID")],
    catalog: CatalogOption = None,
    language: Annotated[Literal["ko", "en"], typer.Option(help="Of the terms.")] = "en",
) -> None:
    """Show one product's rules, as savers are told them once it needs no review."""
    _show(_load(catalog).find(product_id).as_read(), language)


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="The same as --catalog.")] = None,
    catalog: CatalogOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Check that the catalog loads and keeps to its published rates. Exits 1 if not."""
    from triage.importing.priority import review_order
    from triage.importing.review import problems

    products, today = review_order(_load(file or catalog)), _today()
    counts = Counter[str]()
    for product, _ in products:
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
    limit: Annotated[str | None, typer.Option(help="The most that it takes, as in 3천만원; or 없음.")] = None,
    reopen: Annotated[bool, typer.Option("--open", help="It was closed to plans, but needn't be.")] = False,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="The rules are right as they are.")] = False,
    catalog: Annotated[Path | None, typer.Option(help="By default TRIAGE_CATALOG.")] = None,
) -> None:
    """Enter a product's terms from the bank's page, and clear its review flag."""
    from triage.importing.review import enter_terms, save_catalog
    from triage.settings import load_settings

    if not (path := catalog or load_settings().catalog):
        raise InvalidInput("name the catalog to change, with --catalog FILE or TRIAGE_CATALOG")
    if not (tiers or bonus or limit or reopen or reviewed):
        raise InvalidInput(
            "give --tiers, --bonus, --limit or --open, or --reviewed to accept the rules as they are"
        )
    product_id = (old := _load(path)).find(product_id).id
    changed = enter_terms(
        old, product_id, _today(), tiers=tiers, bonuses=bonus or [], top=top, limit=limit, reopen=reopen
    )
    save_catalog(changed, path)
    _show(changed.product(product_id).as_read(), "en")


def _target(out: Path | None, into: Path | None, dry_run: bool) -> Path | None:
    if not (out or into or dry_run):
        raise InvalidInput("say where to write the catalog, with --out FILE or --into FILE")
    return out or into


def _refresh(files: list[Path], into: Path | None, as_of: date, gone: "WhenGone") -> "Refresh":
    from triage.importing.lists.reading import counted, read_lists
    from triage.importing.refresh import refresh, refuse_future_dates, warnings

    lists = read_lists(files, may_be_partial=gone == "keep")
    refuse_future_dates(lists.listings, as_of, _today())
    result = refresh(_load(into) if into else None, lists.listings, as_of, gone)
    for remark in lists.left_out:
        _say(f"left out {remark}")
    if lists.other_kinds:
        _say(f"left out {lists.other_kinds.total()} of other kinds in all: {counted(lists.other_kinds)}")
    _report(result, warnings(result, lists.listings, as_of))
    return result


def _write(result: "Refresh", target: Path | None, *, back_up: bool) -> None:
    from triage.importing.review import save_catalog

    if not target:
        _say("Dry run: nothing was written to a catalog.")
        return
    backup = save_catalog(result.catalog, target, back_up=back_up)
    _say(f"Wrote {len(result.catalog.products)} products to {target}.")
    if backup:
        _say(f"The file that was there is now {backup}.")


def _load(path: Path | None) -> "Catalog":
    from triage.savings.catalog import load_catalog
    from triage.settings import load_settings

    return load_catalog(path or load_settings().catalog)


def _today() -> date:
    from triage.settings import load_settings

    return load_settings().date()


def _report(result: "Refresh", warnings: list[str]) -> None:
    from triage.importing.priority import review_order
    from triage.importing.refresh import KEPT

    outcomes = ["new", "changed", "gone", "older", "repeated", "unchanged"]
    for change in sorted(result.changes, key=lambda change: outcomes.index(change.outcome)):
        if change.outcome != "unchanged" and change.detail != KEPT:
            _say(f"{change.outcome:8} {_summary(change.product)}{change.detail and ': '}{change.detail}")
    flagged = [(product, worth) for product, worth in review_order(result.catalog) if product.needs_review]
    gone = {change.product.id for change in result.changes if change.outcome == "gone"}
    for product, worth in flagged:
        if product.id not in gone:
            _say(f"review   {product.id}: {_review(product, worth)}")
    for warning in warnings:
        _say(f"warning  {warning}")
    counts = Counter[str](change.outcome for change in result.changes)
    _say(", ".join(f"{counts[outcome]} {outcome}" for outcome in outcomes) + f"; {len(flagged)} need review.")


def _review(product: "Product", worth: int) -> str:
    from triage.importing.priority import TYPICAL_SUM

    gain = f" [could add up to {worth:,} won a year on {TYPICAL_SUM:,}]" if worth else ""
    return f"{product.needs_review}{gain}"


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
    if product.is_capped:
        _say(f"  Until it is reviewed, plans count no bonus and no more than {product.base_rate}%.")


def _say(line: str) -> None:
    """Plain text, so a bracket in a name is never markup, and one line, so the output can be searched."""
    typer.echo(harmless(line).replace("\n", " "))
