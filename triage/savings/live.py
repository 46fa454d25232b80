"""A catalog that follows its file while the service runs."""

import logging
import threading
from pathlib import Path

from triage.errors import ConfigError, InvalidInput
from triage.savings.catalog import BUNDLED, Catalog, load_catalog

log = logging.getLogger(__name__)


class LiveCatalog:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or BUNDLED)
        self._lock = threading.Lock()
        self._seen = self._stamp()
        try:
            self._catalog = load_catalog(self.path)
        except InvalidInput as error:
            raise ConfigError(str(error)) from error
        self.revision = self._catalog.revision  # Kept, since working it out takes a millisecond.

    def current(self) -> Catalog:
        """The last version of the file that was valid. Costs one `stat` unless the file changed."""
        with self._lock:
            # Stamped before reading, so that a write during the read is noticed next time.
            if (stamp := self._stamp()) != self._seen:
                self._seen = stamp
                self._reload()
            return self._catalog

    def _reload(self) -> None:
        try:
            self._catalog = load_catalog(self.path)
        except InvalidInput as error:
            log.error("Keeping catalog %s, since the new one is broken: %r", self.revision, str(error))
        else:
            self.revision = self._catalog.revision
            log.info("Took up catalog %s", self.revision)

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            stat = self.path.stat()
        except OSError:
            return None  # Reading it will name the cause.
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
