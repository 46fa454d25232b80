"""Running one transaction on SQLite or PostgreSQL, and bringing the schema up to date."""

import asyncio
import logging
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, exc, inspect, make_url, text

from triage.engine.sessions.one_writer import OneWriter
from triage.engine.sessions.schema import REVISION
from triage.errors import ConfigError, Unavailable

logger = logging.getLogger(__name__)

T = TypeVar("T")
Work = Callable[[Connection], T]

PATIENCE = 5.0
"""Seconds to wait for a locked or silent database."""
MIGRATION_PATIENCE = 600.0
CONNECTIONS = 10

# asyncpg would send these to the server as settings, which it refuses.
_LIBPQ_ONLY = (
    "connect_timeout",
    "channel_binding",
    "gssencmode",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_count",
    "fallback_application_name",
)

_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # Errors would otherwise quote users' messages.
    "json_serializer": lambda value: to_json(value, inf_nan_mode="null").decode(),
    "json_deserializer": from_json,
}


class Database(ABC):
    now: str
    """SQL for the time in seconds. Leases use the database's clock, since machines' clocks differ."""

    @abstractmethod
    async def write(self, work: Work[T]) -> T:
        """Run short work in one transaction. Raises `Unavailable` unless it was committed."""

    async def read(self, work: Work[T]) -> T:
        """Run queries that may take a while."""
        return await self.write(work)

    async def check(self) -> None:
        """Raises `Unavailable` if what is stored is damaged. It may read all of it."""
        return None  # noqa: RET501 - a server looks after its own files

    @abstractmethod
    async def migrate(self) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...


def connect(url: str) -> Database:
    try:
        parsed = make_url(url)
        return _Sqlite(parsed) if parsed.drivername == "sqlite" else _Postgres(parsed)
    except ImportError as error:
        raise ConfigError("PostgreSQL needs the postgres extra: pip install '.[postgres]'") from error
    except (exc.ArgumentError, ValueError, OSError) as error:
        raise ConfigError(f"TRIAGE_DATABASE_URL can't be used: {error}") from error


class _Sqlite(Database):
    """Writes run on the event loop: they take microseconds, and less than a hop to a thread under load."""

    now = "((julianday('now') - 2440587.5) * 86400.0)"

    def __init__(self, url: URL) -> None:
        if url.database in (None, "", ":memory:"):
            raise ValueError("it must name a file, as in sqlite:///triage.db")
        path = Path(str(url.database)).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        # `write` does its own waiting. A reader must wait even to connect, while another is closing.
        self._engine = _sqlite_engine(url.set(database=str(path)), timeout=0)
        self._readers = _sqlite_engine(url.set(database=str(path)), timeout=PATIENCE)
        self._writer: Connection | None = None
        self._one_writer = OneWriter(path)

    async def write(self, work: Work[T], patience: float | None = None) -> T:
        deadline = time.monotonic() + (patience or PATIENCE)
        while True:
            try:
                with self._one_writer.held():
                    self._writer = self._writer or self._engine.connect()
                    with self._writer.begin():
                        self._writer.connection.cursor().execute("BEGIN IMMEDIATE")
                        return work(self._writer)
            except (exc.DBAPIError, sqlite3.Error) as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise _unavailable(error) from error
            await asyncio.sleep(0.005)

    async def read(self, work: Work[T]) -> T:
        def in_a_snapshot() -> T:
            with self._readers.begin() as connection:
                connection.exec_driver_sql("BEGIN")
                return work(connection)

        try:
            return await asyncio.to_thread(in_a_snapshot)
        except exc.DBAPIError as error:
            raise _unavailable(error) from error

    async def check(self) -> None:
        verdict = await self.read(lambda connection: connection.scalar(text("PRAGMA quick_check(1)")))
        if verdict != "ok":
            raise Unavailable("The database file is damaged: restore a backup.", code="store_unavailable")

    async def migrate(self) -> None:
        await self.write(_upgrade, patience=MIGRATION_PATIENCE)

    async def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._one_writer.close()


def _sqlite_engine(url: URL, timeout: float) -> Engine:
    arguments = {"timeout": timeout, "isolation_level": None}  # The driver begins no transactions.
    engine = create_engine(url, connect_args=arguments, poolclass=NullPool, **_OPTIONS)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, NORMAL survives any crash of the process; a power cut can lose the last commits.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


class _Postgres(Database):
    now = "CAST(extract(epoch FROM clock_timestamp()) AS double precision)"

    def __init__(self, url: URL) -> None:
        import asyncpg
        from sqlalchemy.ext.asyncio import create_async_engine

        if url.query.get("channel_binding") == "require":
            logger.warning("channel_binding is ignored, since asyncpg lacks it. Use sslmode=verify-full.")
        timeout = float(str(url.query.get("connect_timeout", 0))) or PATIENCE
        dsn = url.set(drivername="postgresql").difference_update_query(_LIBPQ_ONLY)
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=lambda: asyncpg.connect(dsn.render_as_string(hide_password=False), timeout=timeout),
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_pre_ping=True,
            **_OPTIONS,
        )
        self._failures = (exc.SQLAlchemyError, OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
        self._free_connections = asyncio.Semaphore(CONNECTIONS)
        self._failing = False

    async def write(self, work: Work[T], patience: float | None = None) -> T:
        deadline = time.monotonic() + PATIENCE
        # A frozen client's open transaction must not keep a session's lock row from the next holder.
        # It is set in each transaction, since PgBouncer refuses it as a connection's setting.
        idle_limit = f"SET LOCAL idle_in_transaction_session_timeout = '{patience or PATIENCE:.0f}s'"
        async with self._free_connections:
            # A long line is worth waiting in under load, but not while those ahead of it fail.
            if self._failing and time.monotonic() > deadline:
                raise _unavailable(TimeoutError())
            try:
                async with asyncio.timeout(patience or 2 * PATIENCE), self._engine.begin() as connection:
                    await connection.exec_driver_sql(idle_limit)
                    result = await connection.run_sync(work)
            except self._failures as error:
                self._failing = True
                raise _unavailable(error) from error
            self._failing = False
            return result

    async def migrate(self) -> None:
        def one_server_at_a_time(connection: Connection) -> None:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('triage migrations'))"))
            _upgrade(connection)

        await self.write(one_server_at_a_time, patience=MIGRATION_PATIENCE)

    async def close(self) -> None:
        await self._engine.dispose()


def _unavailable(error: BaseException) -> Unavailable:
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0] or type(error).__name__
    return Unavailable(f"The session store is unavailable: {cause}", code="store_unavailable")


def _upgrade(connection: Connection) -> None:
    found = None
    if inspect(connection).has_table("alembic_version"):
        found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found == REVISION:
        return
    if found and found > REVISION:
        raise ConfigError(
            f"The database's schema ({found}) is newer than this version's ({REVISION}): upgrade."
        )
    from alembic import command, config  # Slow to import, and needed only once for each schema.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "triage.engine.sessions:migrations")
    command.upgrade(settings, "head")
