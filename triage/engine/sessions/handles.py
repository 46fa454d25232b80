"""A session's public name. Its whole id is its user's secret; operators see only the first half."""

import json
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from triage.errors import InvalidInput, NotFound

HANDLE_LENGTH = 16


def handle_of(session_id: str) -> str:
    return session_id[:HANDLE_LENGTH]


def begins_with(column: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    """Nothing past the handle is compared, or the rest could be guessed a character at a time."""
    prefix = handle_of(prefix.strip().lower())
    # Ids are hexadecimal, so the range holds every match, and unlike LIKE it can use the index.
    return column.between(prefix, prefix + "z") & column.startswith(prefix, autoescape=True)


def whole_id(connection: Connection, column: ColumnElement[str], prefix: str) -> str:
    found = connection.scalars(select(column).where(begins_with(column, prefix)).limit(2)).all()
    shown = repr(handle_of(prefix))
    if not found:
        raise NotFound(f"No session begins with {shown}: it may have been reset.", code="unknown_session")
    if len(found) > 1:
        raise InvalidInput(f"Several sessions begin with {shown}: give more of the id.", code="ambiguous")
    return found[0]


def without_secret(record: dict[str, Any], session_id: str) -> dict[str, Any]:
    """The id may be anywhere in a record: in a link that the user pasted, or in a tool's result."""
    public: dict[str, Any] = json.loads(json.dumps(record).replace(session_id, handle_of(session_id)))
    return public
