"""The advice without chat. Plain functions, so FastAPI runs them in a thread."""

from datetime import date
from typing import Any

from fastapi import APIRouter, Request

from service.routes.needs import engine
from triage.savings import Advice, Catalog, Saver, plan
from triage.savings.quote import Quote, QuoteRequest, quote

router = APIRouter(prefix="/api/parking")


@router.get("/products")
def products(request: Request) -> dict[str, Any]:
    catalog = _catalog(request)
    fields = ("id", "bank", "name", "as_of", "source", "open_to_all")
    listed = [
        {name: getattr(product, name) for name in fields} | {"needs_review": bool(product.needs_review)}
        for product in catalog.products
    ]
    return {"as_of": catalog.as_of, "products": listed}


@router.post("/quote")
def price(body: QuoteRequest, request: Request) -> Quote:
    return quote(_catalog(request), body, _today(request))


@router.post("/plan")
def advise(saver: Saver, request: Request) -> Advice:
    return plan(_catalog(request), saver, _today(request))


def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog.current()
    return catalog


def _today(request: Request) -> date:
    return engine(request).settings.date()
