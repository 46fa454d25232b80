import pytest

from tests.engine.desks import notes_desk


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, monkeypatch, own_environment):
    if request.param == "postgresql":
        monkeypatch.setenv("TRIAGE_DATABASE_URL", request.getfixturevalue("new_postgres_database")())


@pytest.fixture
async def engine(store, start):
    return await start(notes_desk(), staffed=True)
