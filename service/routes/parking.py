"""The advice without chat."""

import asyncio
from collections.abc import Awaitable
from datetime import date
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request
from pydantic import model_validator

from service.routes.needs import engine
from triage.errors import Unavailable
from triage.savings import Advice, Catalog, Saver, plan, screen, wording
from triage.savings.quote import Quote, QuoteRequest, quote
from triage.savings.ranking import Ranked, Ranking, RankingQuery, rank
from triage.savings.workers import solve
from triage.texts import Language

T = TypeVar("T")

router = APIRouter(prefix="/api/parking")


class RankingParameters(RankingQuery):
    language: Language = "ko"

    @model_validator(mode="before")
    @classmethod
    def _blank_is_not_given(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}


class WordedRow(Ranked):
    conditions: list[str]
    notes: list[str]


class WordedRanking(Ranking):
    products: tuple[WordedRow, ...]
    sources: list[str]


@router.get("/products")
def products(request: Request) -> dict[str, Any]:
    catalog = _catalog(request)
    fields = ("id", "bank", "name", "as_of", "source", "open_to_all")
    listed = [
        {name: getattr(product, name) for name in fields}
        | {"bank_en": product.bank_name("en"), "needs_review": bool(product.needs_review)}
        for product in catalog.products
    ]
    return {"as_of": catalog.as_of, "today": _today(request), "products": listed}


@router.get("/ranking")
async def ranking(parameters: Annotated[RankingParameters, Query()], request: Request) -> WordedRanking:
    catalog, language = _catalog(request), parameters.language
    query = RankingQuery(**parameters.model_dump(exclude={"language"}))
    found = await _unless_the_client_leaves(request, solve(rank, catalog, query, _today(request)))
    rows = [
        WordedRow(
            **dict(row),
            conditions=wording.conditions(catalog.product(row.id), row.relies_on, language),
            notes=wording.caveats(catalog.product(row.id), language),
        )
        for row in found.products
    ]
    sources = sorted({wording.source(row.source, language) for row in rows})
    return WordedRanking(**dict(found) | {"products": rows, "sources": sources})


@router.post("/quote")
def price(body: QuoteRequest, request: Request) -> Quote:
    return quote(_catalog(request), body, _today(request))


@router.post("/plan")
async def advise(saver: Saver, request: Request) -> Advice:
    catalog, today = _catalog(request), _today(request)
    screen(catalog, saver, today)  # A bad request is told so at once, however long the queue.
    return await _unless_the_client_leaves(request, solve(plan, catalog, saver, today))


async def _unless_the_client_leaves(request: Request, work: Awaitable[T]) -> T:
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(_departure(request))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Unavailable("The client left before the answer was ready.", code="client_left")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog.current()
    return catalog


def _today(request: Request) -> date:
    return engine(request).settings.date()
