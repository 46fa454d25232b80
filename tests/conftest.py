import os
from contextlib import AsyncExitStack

import pytest
from agents import set_trace_processors
from hypothesis import settings

from tests import postgres
from triage import Engine, Settings
from triage.testing.loopback import Loopback

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
set_trace_processors([])  # Outside a turn, the SDK would export to OpenAI.


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path, tmp_path_factory):
    """No test reads the developer's settings or `.env`, or writes to their database."""
    for name in [name for name in os.environ if name.startswith(("TRIAGE_", "OPENAI_", "OPEN_API"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TRIAGE_DATABASE_URL", f"sqlite:///{tmp_path / 'triage.db'}")
    monkeypatch.setenv("TRIAGE_TODAY", "2026-12-25")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def provider():
    with Loopback() as server:
        yield server


@pytest.fixture
async def start():
    """`engine = await start(desk, provider=provider, shortcuts=False)`. No provider: the built-in model."""
    async with AsyncExitStack() as stack:

        async def start(*desks, provider=None, **values):
            if provider:
                values = {
                    "openai_api_key": "test",
                    "openai_base_url": provider.url,
                    "model": "scripted",
                } | values
            return await stack.enter_async_context(Engine(desks, Settings(**values)))

        yield start


@pytest.fixture(scope="session")
def new_postgres_database():
    pytest.importorskip("asyncpg", reason="the postgres extra is not installed")
    binaries = postgres.find_binaries() or pytest.skip("PostgreSQL's initdb is not installed")
    with postgres.cluster(binaries) as new_database:
        yield new_database
