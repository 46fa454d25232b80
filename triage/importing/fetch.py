"""Downloading the two associations' lists. Neither is a documented API, so any surprise stops the fetch."""

import asyncio
import json
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, urljoin

import httpx2

from triage.errors import InvalidInput, Unavailable
from triage.importing.listing import BANKS, SAVINGS_BANKS
from triage.importing.lists.reading import check_whole, read_lists
from triage.importing.lists.records import Contents, read_contents

URLS = {
    BANKS: "https://portal.kfb.or.kr/compare/free_deposit_search_result_sort.php",
    SAVINGS_BANKS: "https://www.fsb.or.kr/ratanym_0100.jct",
}
PAUSE_SECONDS = 1.0
MAX_SECONDS = 30.0  # For one reply, from connecting to its last byte.
MAX_BYTES = 5_000_000
PAGE_SIZE = 100
MAX_PAGES = 10

# 금융감독원's codes for the nineteen banks that 은행연합회's search form offers.
_BANK_CODES = (
    "0010030|0013175|0011625|0010001|0010002|0013909|0010026|0010927|0010006|0014807"
    "|0010016|0010017|0010019|0010020|0010022|0010024|0014674|0015130|0017801"
)
_HEADERS = {
    "User-Agent": "Triage (a catalog refresh, run by its operator)",
    "Accept-Encoding": "identity",
    "X-Requested-With": "XMLHttpRequest",
}


def fetch_lists(sources: Iterable[tuple[str, str | None]], folder: Path) -> list[Path]:
    """Each source comes with its address, or None for the usual one. Replies are saved even if refused."""
    files = []
    for source, url in sources:
        download = _banks if source == BANKS else _savings_banks
        try:
            files += download(url or URLS[source], folder)
        except InvalidInput as error:
            raise Unavailable(f"{source}: {error}. The catalog is unchanged") from error
    return files


def _banks(url: str, folder: Path) -> list[Path]:
    form = dict.fromkeys(("InterestType", "JOIN_METHOD", "SortType"), "")
    form |= {"BankValue": _BANK_CODES, "InterestMonth": "BANK_ORDER", "OrderByType": "ASC"}
    reply = _post(url, form, page="free_deposit.php")
    file = _keep(reply, folder / "banks.html")
    listings = read_lists([file]).listings
    if reply.lower().count(b"</table") < reply.lower().count(b"<table"):
        raise InvalidInput(f"{file}: the page is cut short")
    for listing in listings:
        if not (listing.has_terms and listing.changed_on):
            raise InvalidInput(f"{file}: {listing.name} came without its terms")
    return [file]


def _savings_banks(url: str, folder: Path) -> list[Path]:
    pages: dict[Path, Contents] = {}
    received = 0
    for number in range(1, MAX_PAGES + 1):
        reply = _post(url, _query(received + 1), page="ratanym_0100.act", pause=PAUSE_SECONDS if pages else 0)
        file = _keep(reply, folder / f"savings-banks-{number}.json")
        page = pages[file] = read_contents(file)
        if not page.records or page.whole_size is None:
            raise InvalidInput(f"{file}: the reply has no products, as is known to happen from outside Korea")
        received += len(page.records)
        if received >= page.whole_size:
            check_whole(list(pages.values()))
            return list(pages)
    raise InvalidInput(f"the list is longer than the limit of {MAX_PAGES} pages")


def _query(first: int) -> dict[str, str]:
    query = {
        "START_NUM": str(first),
        "END_NUM": str(first + PAGE_SIZE - 1),
        "ORDERBY": "RATE_HIGH DESC",
        "RATE_HIGH": "0",
        "RATE_HIGH_UPPER": "true",
        "DEPO_INTS_PRVS_MTHD_CD": "1|2|3|4|5|6",  # Every way of paying,
        "JOIN_LOCATION": "1|2|3|4|5|9",  # and of signing up.
        "SEARCH_SELECT_IN": "",
        "SEARCH_TEXT_IN": "",
    }
    return {"_JSON_": quote(json.dumps(query))}  # The site's own script encodes it twice, too.


def _post(url: str, form: dict[str, str], *, page: str, pause: float = 0) -> bytes:
    """`page` is the one whose script sends this request in a browser."""

    async def post() -> bytes:
        await asyncio.sleep(pause)
        headers = _HEADERS | {"Referer": urljoin(url, page)}
        async with (
            asyncio.timeout(MAX_SECONDS),
            httpx2.AsyncClient(headers=headers, timeout=None) as client,
            client.stream("POST", url, data=form) as response,
        ):
            if response.status_code != 200:
                raise InvalidInput(f"the site answered {response.status_code} {response.reason_phrase}")
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise InvalidInput(f"the reply is larger than the limit of {MAX_BYTES:,} bytes")
            return bytes(body)

    try:
        return asyncio.run(post())
    except TimeoutError as error:
        raise InvalidInput(f"no whole reply came within {MAX_SECONDS:g} s") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise InvalidInput(f"no reply from {url}: {error or type(error).__name__}") from error


def _keep(reply: bytes, file: Path) -> Path:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(reply)
    except OSError as error:
        raise InvalidInput(f"{file}: {error.strerror}") from error
    return file
