"""What a user asked a desk to remember across sessions."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from triage.errors import InvalidInput
from triage.language.masking import mask
from triage.validation import causes, check_size


@dataclass
class Memory:
    """A working copy. The store writes `changes`, so two sessions that change different keys both win."""

    schema: type[BaseModel] | None
    id: str | None = None
    stored: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)
    is_new: bool = False
    erased_id: str | None = None

    @property
    def values(self) -> dict[str, Any]:
        """What is remembered, over the desk's defaults."""
        if self.schema is None:
            return {}
        known = {key: value for key, value in self.stored.items() if key in self.schema.model_fields}
        merged = self.schema().model_dump(mode="json") | known | self.changes
        return {key: value for key, value in merged.items() if value is not None}

    def remember(self, values: Mapping[str, Any]) -> None:
        self.changes |= self._checked(values)
        if self.id is None:
            self.id, self.is_new = secrets.token_hex(16), True

    def forget(self) -> None:
        self.erased_id = self.erased_id or self.id
        self.id, self.stored, self.changes, self.is_new = None, {}, {}, False

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if self.schema is None:
            raise InvalidInput("This desk remembers nothing.", code="no_memory")
        if unknown := values.keys() - self.schema.model_fields.keys():
            allowed = ", ".join(self.schema.model_fields)
            raise InvalidInput(f"values: {min(unknown)[:60]!r} can't be remembered; the keys are {allowed}")
        for key, value in values.items():
            check_size(["values", key], value)
        try:
            checked = self.schema.model_validate(self.values | dict(values))
        except ValidationError as error:
            raise InvalidInput(f"values: {causes(error)}") from error
        changed = checked.model_dump(mode="json", include=set(values))
        return {key: _masked(value) for key, value in changed.items()}


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if isinstance(value, dict):
        return {mask(key): _masked(item) for key, item in value.items()}
    return mask(value) if isinstance(value, str) else value
