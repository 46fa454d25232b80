"""`triage plan`."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from service.commands.terminal import harmless
from triage.errors import InvalidInput

if TYPE_CHECKING:
    from triage.savings import Catalog

_DAY = ["%Y-%m-%d"]
_FLOW = re.compile(r"(?P<on>\d{4}-\d\d-\d\d)[=:](?P<sign>[+-]?)(?P<won>.+?)(?P<monthly>[,:]monthly)?")
_HELD = re.compile(
    r"(?P<name>[^=:]+)[=:](?P<won>.+?)([,:](?P<opened_on>\d{4}-\d\d-\d\d))?(?P<limited>[,:]limited)?"
)


def plan(
    amount: Annotated[str, Option(help="In won: 30000000, 3천만원 or '30 million won'.")],
    months: Annotated[int | None, Option(help="The period, unless --ends-on gives it.")] = None,
    starts_on: Annotated[datetime | None, Option(formats=_DAY, help="The day the money is there.")] = None,
    ends_on: Annotated[datetime | None, Option(formats=_DAY, help="The day it is all needed.")] = None,
    flow: Annotated[
        list[str] | None, Option(metavar="DAY=WON[,monthly]", help="Money in, or with a minus sign out.")
    ] = None,
    held: Annotated[
        list[str] | None,
        Option(metavar="PRODUCT|RATE=WON[,OPENED_ON][,limited]", help="An account that is already open."),
    ] = None,
    all_at_once: Annotated[
        bool | None, Option(help="All can be sent on the last day. The default with --ends-on.")
    ] = None,
    on_call: Annotated[str, Option(metavar="WON", help="Can be sent on any day.")] = "0",
    assume: Annotated[Literal["none", "all"], Option(help="The bonus conditions that you meet.")] = "none",
    answer: Annotated[list[str] | None, Option(metavar="FACT=yes|no", help="Overrides --assume.")] = None,
    max_accounts: int = 3,
    opening_gap_days: Annotated[int, Option(help="Business days between two new accounts.")] = 20,
    protected: Annotated[bool, Option(help="Stay within deposit protection.")] = True,
    savings_banks: bool = True,
    current_rate: Annotated[float, Option(help="What the money earns now, in percent.")] = 0.1,
    last_opened_on: Annotated[datetime | None, Option(formats=_DAY)] = None,
    existing: Annotated[list[str] | None, Option(metavar="BANK=WON", help="Deposits already held.")] = None,
    language: Literal["ko", "en"] = "ko",
    as_json: Annotated[bool, Option("--json", help="Print the body of /api/parking/plan.")] = False,
) -> None:
    """Print three plans without chat."""
    from pydantic import ValidationError

    from triage import savings
    from triage.desks.parking import words
    from triage.settings import load_settings
    from triage.validation import causes

    settings = load_settings()
    catalog = savings.load_catalog(settings.catalog)
    try:
        saver = savings.Saver(
            amount=_won(amount),
            months=months,
            starts_on=starts_on and starts_on.date(),
            ends_on=ends_on and ends_on.date(),
            flows=[_flow(each) for each in flow or []],
            held=[_held(each, catalog) for each in held or []],
            all_at_once=all_at_once,
            on_call=_won(on_call),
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


def _flow(text: str) -> dict[str, Any]:
    if not (given := _FLOW.fullmatch(text)):
        raise InvalidInput(f"--flow {text!r} is not like 2027-02-10=-3천만원 or 2027-01-25=1000000,monthly")
    won = _won(given["won"])
    return {
        "on": given["on"],
        "amount": -won if given["sign"] == "-" else won,
        "monthly": bool(given["monthly"]),
    }


def _held(text: str, catalog: "Catalog") -> dict[str, Any]:
    """A product is named by its id, or by words of its name."""
    if not (given := _HELD.fullmatch(text)):
        raise InvalidInput(
            f"--held {text!r} is not like kakao-safe-box=1천만원 or 2.5%=5000000,2026-11-26,limited"
        )
    rate = re.fullmatch(r"(\d+(?:\.\d+)?)%?", given["name"])
    which = {"rate": rate[1]} if rate else {"product_id": catalog.find(given["name"]).id}
    return which | {
        "amount": _won(given["won"]),
        "opened_on": given["opened_on"],
        "limited": bool(given["limited"]),
    }


def _won(text: str) -> int:
    from triage.language.amounts import find_amounts
    from triage.language.text import normalize

    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    found = list(find_amounts(normalize(text)))
    if len(found) != 1 or found[0].form == "foreign":
        raise InvalidInput(f"{text!r} is not one sum in won, such as 30000000 or 3천만원")
    return int(found[0].value)
