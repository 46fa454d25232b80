import pytest

from tests.sessions.desks.ledger import ledger


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, monkeypatch, own_environment):
    """Every engine that the test starts uses one fresh database of this kind."""
    if request.param == "postgresql":
        monkeypatch.setenv("TRIAGE_DATABASE_URL", request.getfixturevalue("new_postgres_database")())
    return request.param


@pytest.fixture
async def engine(store, start):
    return await start(ledger())


@pytest.fixture
async def other(store, start):
    """A second engine on the same database, which shares nothing else with the first."""
    return await start(ledger())


@pytest.fixture
async def session(engine):
    return (await engine.chat("first")).session_id
