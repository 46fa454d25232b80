from contextlib import AsyncExitStack

import httpx2
import pytest

from service.app import create_app
from tests.servers import OPERATOR_TOKEN
from tests.sessions.desks.ledger import ledger


@pytest.fixture
async def serve(start):
    """`http = await serve(api_key="…")` is a client of the whole application, in this process."""
    async with AsyncExitStack() as stack:

        async def serve(*desks, **settings):
            engine = await start(*desks or [ledger()], **{"operator_token": OPERATOR_TOKEN} | settings)
            transport = httpx2.ASGITransport(create_app(engine), raise_app_exceptions=False)
            return await stack.enter_async_context(
                httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")
            )

        yield serve


@pytest.fixture
async def http(serve):
    return await serve()
