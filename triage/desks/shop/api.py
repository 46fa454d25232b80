"""Stands in for the shop's backend. It reads the made-up tables and stores nothing."""

import csv
import json
from pathlib import Path

import httpx2 as httpx

from triage.texts import Texts

_HERE = Path(__file__).parent
_RETURN_POSTAGE = 3000


def answer(request: httpx.Request) -> httpx.Response:
    match request.url.path.split("/")[1:]:
        case ["orders", order_id]:
            return _order(order_id)
        case ["users", user_id, "orders"]:
            own = [key for key, order in _table("orders").items() if order["customer"] == user_id]
            return httpx.Response(200 if own else 404, json={"orders": own})
        case ["refunds"]:
            return _refund(json.loads(request.content), request.headers["Idempotency-Key"])
    return httpx.Response(404)


def _order(order_id: str) -> httpx.Response:
    if not (order := _table("orders").get(order_id)):
        return httpx.Response(404)
    product = _table("products")[order["product_id"]]
    names = {"ko": product["name"], "en": product["name_en"]}
    return httpx.Response(
        200, json={**order, "product": names, "status": _worded(f"status.{order['status']}")}
    )


def _refund(asked: dict[str, str], idempotency_key: str) -> httpx.Response:
    if not (order := _table("orders").get(asked["order"])):
        return httpx.Response(404, json={"why": _worded("refused.unknown")})
    if order["status"] != "delivered":
        return httpx.Response(409, json={"why": _worded(f"refused.{order['status']}")})
    amount = int(order["amount"]) - (_RETURN_POSTAGE if asked["reason"] == "changed_mind" else 0)
    return httpx.Response(201, json={"id": f"R-{idempotency_key[:6].upper()}", "amount": f"{amount:,}"})


def _table(name: str) -> dict[str, dict[str, str]]:
    """Each row by its first cell."""
    with (_HERE / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def _worded(key: str) -> dict[str, str]:
    return {"ko": Texts(_HERE, "ko")(key), "en": Texts(_HERE, "en")(key)}
