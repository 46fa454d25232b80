"""A session's typed state, a pydantic model or a dataclass, as JSON and back."""

import logging
from dataclasses import is_dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from triage.errors import ConfigError
from triage.validation import causes

logger = logging.getLogger(__name__)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def check(kind: Any, desk: str) -> None:
    place = f"desk {desk}: the context {getattr(kind, '__name__', kind)}"
    if not isinstance(kind, type) or not (issubclass(kind, BaseModel) or is_dataclass(kind)):
        raise ConfigError(f"{place} must be the class of a pydantic model or a dataclass, to be stored")
    try:
        dump(_adapter(kind).validate_python({}))
    except ValidationError as error:
        raise ConfigError(f"{place} needs a default for each field: {causes(error)}") from error
    except (PydanticUserError, ValueError) as error:
        raise ConfigError(f"{place} has a field that can't be stored as JSON") from error


def dump(state: Any, *, exclude_defaults: bool = False) -> dict[str, Any]:
    kind: Any = type(state)
    dumped: dict[str, Any] = _adapter(kind).dump_python(state, mode="json", exclude_defaults=exclude_defaults)
    return dumped


def restore(kind: Any, stored: dict[str, Any]) -> Any:
    """A desk's state type may have changed since the last turn: what no longer fits is dropped."""
    try:
        return _adapter(kind).validate_python(stored, by_name=True)
    except ValidationError as error:
        unfit = {problem["loc"][0] for problem in error.errors() if problem["loc"]} & stored.keys()
        logger.warning("A stored state no longer fits its desk. Dropped: %s", sorted(unfit or stored))
        return restore(kind, {key: stored[key] for key in stored.keys() - unfit}) if unfit else kind()
