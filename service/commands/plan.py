"""`triage plan`."""

from datetime import datetime
from typing import Annotated, Literal

import typer
from typer import Option

from service.commands.terminal import harmless
from triage.errors import InvalidInput


def plan(
    amount: Annotated[str, Option(help="In won: 30000000, 3천만원 or '30 million won'.")],
    months: int = Option(),
    assume: Annotated[Literal["none", "all"], Option(help="The bonus conditions that you meet.")] = "none",
    answer: Annotated[list[str] | None, Option(metavar="FACT=yes|no", help="Overrides --assume.")] = None,
    max_accounts: int = 3,
    opening_gap_days: Annotated[int, Option(help="Business days between two new accounts.")] = 20,
    protected: Annotated[bool, Option(help="Stay within deposit protection.")] = True,
    savings_banks: bool = True,
    current_rate: Annotated[float, Option(help="What the money earns now, in percent.")] = 0.1,
    last_opened_on: Annotated[datetime | None, Option(formats=["%Y-%m-%d"])] = None,
    existing: Annotated[list[str] | None, Option(metavar="BANK=WON", help="Deposits already held.")] = None,
    language: Literal["ko", "en"] = "ko",
    as_json: Annotated[bool, Option("--json", help="Print the body of /api/parking/plan.")] = False,
) -> None:
    """Print three plans without chat."""
    from pydantic import ValidationError

    from triage import savings
    from triage.desks.parking import words
    from triage.engine.messages import causes
    from triage.settings import load_settings

    settings = load_settings()
    catalog = savings.load_catalog(settings.catalog)
    try:
        saver = savings.Saver(
            amount=_won(amount),
            months=months,
            assume=assume,
            answers=_pairs(answer),
            max_accounts=max_accounts,
            opening_gap_days=opening_gap_days,
            protected=protected,
            savings_banks=savings_banks,
            current_rate=current_rate,
            last_opened_on=last_opened_on and last_opened_on.date(),
            existing={bank: _won(won) for bank, won in _pairs(existing).items()},
        )
    except ValidationError as error:
        raise InvalidInput(causes(error)) from None
    advice = savings.plan(catalog, saver, settings.date())
    text = words.plan_text(advice, catalog, language)
    typer.echo(advice.model_dump_json(indent=2) if as_json else harmless(text))


def _pairs(given: list[str] | None) -> dict[str, str]:
    return {key: value for key, _, value in (pair.partition("=") for pair in given or [])}


def _won(text: str) -> int:
    from triage.language.amounts import find_amounts
    from triage.language.text import normalize

    found = list(find_amounts(normalize(text)))
    if len(found) != 1 or found[0].form == "foreign":
        raise InvalidInput(f"{text!r} is not one sum in won, such as 30000000 or 3천만원")
    return int(found[0].value)
