import pytest

from tests.desks.refunds import RefundApi
from triage.desks.file.desk import FileDesk


@pytest.fixture
def desk(tmp_path):
    """`desk(text)` saves a desk file as own.toml and loads it."""

    def desk(text):
        (tmp_path / "own.toml").write_text(text, encoding="utf-8")
        return FileDesk("own", tmp_path / "own.toml")

    return desk


@pytest.fixture
def api(monkeypatch):
    with RefundApi() as api:
        monkeypatch.setenv("SHOP_URL", api.url)
        monkeypatch.setenv("SHOP_TOKEN", "s3cret-token")
        yield api
