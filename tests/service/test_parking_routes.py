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


async def test_the_ranking_is_by_net_and_takes_blank_parameters_as_not_given(http):
    query = "amount=30000000&months=&assume=all&payout=&savings_banks=false&limit=5&language=en"
    ranking = (await http.get(f"/api/parking/ranking?{query}")).json()
    nets = [row["net"] for row in ranking["products"]]
    assert nets == sorted(nets, reverse=True)
    assert (len(nets), ranking["examples"]) == (5, ["months"])
    assert not any(row["savings_bank"] for row in ranking["products"])
    assert "Korea Federation of Banks" in ranking["sources"]
    assert refusal(await http.get("/api/parking/ranking?amount=0")) == (400, "amount_too_small")


async def test_a_dated_plan_comes_over_http_and_a_bad_one_names_its_cause(http):
    body = {"amount": 5_000_000, "months": 3, "held": [{"product_id": "kakao-safe-box", "amount": 5_000_000}]}
    first = (await http.post("/api/parking/plan", json=body)).json()["starred"]["accounts"][0]
    assert (first["product_id"], first["held"]) == ("kakao-safe-box", True)
    assert refusal(await http.post("/api/parking/plan", json=body | {"amount": 1})) == (
        400,
        "held_above_amount",
    )
