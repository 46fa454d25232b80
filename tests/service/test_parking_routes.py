import pytest

from tests.service.talk import refusal, say
from triage import Settings
from triage.desks.parking.desk import build
from triage.savings.catalog import Catalog, dump_catalog, load_catalog

DEPOSIT = {"amount": 1_000_000, "months": 6}


async def test_the_routes_keep_the_catalog_that_chat_took_up(serve, tmp_path):
    path, products = tmp_path / "catalog.toml", load_catalog().products
    path.write_text(dump_catalog(Catalog(products=products[:1])), encoding="utf-8")
    http = await serve(build(Settings(catalog=path)), catalog=path)
    path.write_text(dump_catalog(Catalog(products=products[:2])), encoding="utf-8")
    await say(http, "안녕하세요")
    path.write_text("version = [")
    assert len((await http.get("/api/parking/products")).json()["products"]) == 2


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"amount": 0}, "amount_too_small"),
        ({"amount": 10**15}, "amount_too_large"),
        ({"months": 600}, "months_too_large"),
        ({"months": None, "days": 0}, "days_too_small"),
        ({"rate": -1}, "rate_too_small"),
        ({"rate": 250}, "rate_too_large"),
        ({"rate": 1.23456}, "rate_too_precise"),
        ({"rate": None, "payout": None, "product_id": "kakao-safe-box", "amount": 10**9}, "amount_too_large"),
    ],
)
async def test_a_quote_out_of_range_names_the_field_in_its_code(http, change, code):
    body = DEPOSIT | {"rate": 2, "payout": "end"} | change
    assert refusal(await http.post("/api/parking/quote", json=body)) == (400, code)


async def test_an_unknown_product_is_404_on_both_routes(http):
    for route, named in (("quote", {"product_id": "nope"}), ("plan", {"excluded_products": ["nope"]})):
        assert refusal(await http.post(f"/api/parking/{route}", json=DEPOSIT | named)) == (
            404,
            "unknown_product",
        )
