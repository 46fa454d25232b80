import pytest

from triage.errors import ConfigError
from triage.savings.catalog import Catalog, dump_catalog, load_catalog
from triage.savings.live import LiveCatalog


def write(path, count):
    path.write_text(dump_catalog(Catalog(products=load_catalog().products[:count])), encoding="utf-8")


@pytest.fixture
def path(tmp_path):
    write(tmp_path / "catalog", 1)
    return tmp_path / "catalog"


def test_a_changed_file_is_taken_up_and_an_unchanged_one_is_not_read_again(path):
    live = LiveCatalog(path)
    assert live.current() is live.current()
    write(path, 2)
    assert len(live.current().products) == 2


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("version = ["), lambda path: path.unlink()])
def test_a_broken_file_is_logged_once_and_the_old_catalog_stays_until_it_is_mended(path, caplog, spoil):
    live = LiveCatalog(path)
    before = live.current()
    spoil(path)
    assert live.current() is before and live.current() is before
    assert [str(path) in record.getMessage() for record in caplog.records] == [True]
    write(path, 3)
    assert len(live.current().products) == 3


def test_a_broken_file_at_start_is_the_operators_to_mend(path):
    path.write_text("version = 9")
    with pytest.raises(ConfigError, match="version 9"):
        LiveCatalog(path)
