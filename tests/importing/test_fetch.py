"""`triage catalog fetch`, against a loopback server that answers as the two sites are said to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote

import pytest

from tests.importing.test_lists import ROWS, page
from triage.errors import TriageError
from triage.importing import fetch
from triage.savings.catalog import load_catalog

RECORDS = [
    {
        "CNT": "5",
        "BANK_NAME": "가람",
        "PRODUCT_NAME": f"솔솔통장{number}",
        "RATE_LOW": "1.00",
        "RATE_HIGH": "3.00",
    }
    | {"SWEETENER": None, "ETC_NOTE_MATTER": "- 1천만원 이하분 3%<br>- 1천만원 초과분&nbsp;1%\\n- 1인 1계좌"}
    | {"HGST_INTR_APL_AMT": 10_000_000, "RNG_CODE": "2", "JOIN_TARGET": "금융거래목적이 확인된 고객"}
    | {"DEPO_INTS_PRVS_MTHD_CD": "1,2", "START_DATE": "20261120"}
    for number in range(5)
]


def paged(first, last):
    return {"COMMON_HEAD": {"ERROR": False}, "ANYM_REC": RECORDS[first - 1 : last]}


class Sites(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.asked.append(form)
        if self.path == "/banks":
            reply = self.server.banks
        else:
            query = json.loads(unquote(form["_JSON_"][0]))
            reply = self.server.savings_banks(int(query["START_NUM"]), int(query["END_NUM"]))
        if reply is None:
            self.server.finished.wait(10)
            return
        self.send_response(reply if isinstance(reply, int) else 200)
        self.end_headers()
        self.wfile.write(reply.encode("euc-kr") if isinstance(reply, str) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def sites(monkeypatch, run):
    monkeypatch.setattr(fetch, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(fetch, "PAGE_SIZE", 2)
    with ThreadingHTTPServer(("127.0.0.1", 0), Sites) as server:
        server.banks, server.savings_banks = page(), paged
        server.asked, server.finished = [], threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        addresses = "--banks-url", f"{url}/banks", "--savings-banks-url", f"{url}/savings"
        server.fetch = lambda *flags: run("fetch", *addresses, *flags)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_both_lists_come_in_with_their_terms(sites):
    assert "7 new" in sites.fetch("--out", "catalog.toml")
    product = load_catalog("catalog.toml").find("솔솔통장4")
    assert [(tier.up_to, tier.rate) for tier in product.tiers] == [(10_000_000, 3), (None, 1)]
    assert (product.bank, product.payout, product.open_to_all) == ("가람저축은행", "monthly", True)
    assert (len(sites.asked), sites.asked[0]["BankValue"][0].count("|")) == (4, 18)


def test_the_replies_are_kept_and_import_alike_but_only_whole(sites, run):
    sites.fetch("--out", "catalog.toml")
    kept = sorted(map(str, Path("fetched").glob("*/*")))
    assert Path(kept[0]).read_bytes() == page().encode("euc-kr")
    run("import", *kept, "--as-of", "2026-12-25", "--out", "again.toml")
    assert load_catalog("again.toml") == load_catalog("catalog.toml")
    with pytest.raises(TriageError, match="4 different products, but the list has 5"):
        run("import", *kept[:-1], "--as-of", "2026-12-25", "--into", "again.toml")


def test_by_default_it_refreshes_the_catalog_in_use_and_keeps_the_old_one(sites, monkeypatch):
    sites.fetch("--out", "catalog.toml", "--only", "banks")
    before = Path("catalog.toml").read_bytes()
    monkeypatch.setenv("TRIAGE_CATALOG", "catalog.toml")
    assert "5 new" in sites.fetch("--dry-run")
    assert Path("catalog.toml").read_bytes() == before
    sites.fetch()
    assert (len(load_catalog("catalog.toml").products), Path("catalog.toml.bak").read_bytes()) == (7, before)


def test_the_sites_are_not_asked_for_a_command_that_cannot_succeed(sites):
    for flags in ([], ["--into", "missing.toml"], ["--out", "a.toml", "--as-of", "2030-01-01"]):
        with pytest.raises(TriageError):
            sites.fetch(*flags)
    assert sites.asked == []


BAD = [
    ("banks", "", "no products"),
    ("banks", page([]), "no products"),
    ("banks", "<html><p>점검 중입니다</p></html>", "no row has the column titles"),
    ("banks", page().removesuffix("</table>"), "cut short"),
    ("banks", page([dict(list(row.items())[:4]) for row in ROWS]), "without its terms"),
    ("banks", 503, "answered 503"),
    ("banks", 302, "answered 302"),
    ("banks", page() + " " * fetch.MAX_BYTES, "larger than the limit"),
    ("savings_banks", lambda *_: {"COMMON_HEAD": {}, "ANYM_REC": []}, "no products"),
    ("savings_banks", lambda *_: paged(1, 5) | {"COMMON_HEAD": {"ERROR": True}}, "reports an error"),
    ("savings_banks", lambda *_: {"ANYM_REC": [{"CNT": 1, "BANK": "가람"}]}, "unknown form"),
    ("savings_banks", lambda *_: {"result": "ok"}, "expected a list"),
    ("savings_banks", lambda first, last: paged(first, min(last, 3)), "no products"),
    ("savings_banks", lambda *_: paged(1, 2), "2 different products, but the list has 5"),
    ("savings_banks", lambda *_: {"ANYM_REC": [RECORDS[0] | {"CNT": 999}]}, "limit of 10 pages"),
    ("savings_banks", lambda *_: {"ANYM_REC": [RECORDS[0] | {"CNT": 1}]}, "lacks 4 of the catalog's 5"),
]


@pytest.mark.parametrize(("site", "reply", "cause"), BAD, ids=[cause for *_, cause in BAD])
def test_an_empty_partial_or_unknown_reply_changes_nothing(sites, site, reply, cause):
    sites.fetch("--out", "catalog.toml", "--as-of", "2026-12-01")
    before = Path("catalog.toml").read_bytes()
    setattr(sites, site, reply)
    with pytest.raises(TriageError, match=cause):
        sites.fetch("--into", "catalog.toml")
    assert Path("catalog.toml").read_bytes() == before


def test_a_site_that_never_answers_is_given_up(sites, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_SECONDS", 0.2)
    sites.banks = None
    with pytest.raises(TriageError, match="no whole reply came within"):
        sites.fetch("--out", "catalog.toml")
    assert not Path("catalog.toml").exists()
