"""The kinds of value that a desk file's tables hold."""

import difflib
import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _by_language(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError("must be a text, or a table of texts with the keys ko and en")
    return {"ko": value} if isinstance(value, str) else value


def _compiled(value: object, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(str(value), flags)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error.msg}") from error


def _code_pattern(value: object) -> re.Pattern[str]:
    """A code is looked for inside a message, so anchors around it are dropped."""
    return _compiled(re.sub(r"^\^|(?<!\\)\$$", "", str(value)))


def phrase_pattern(value: object) -> re.Pattern[str]:
    """Korean spacing is free, so a space outside [...] matches any spacing, or none."""
    return _compiled(re.sub(r" (?![^\[]*\])", r"\\s*", str(value)), re.IGNORECASE)


Language = Annotated[str, Field(pattern="^(ko|en)$")]
Wording = Annotated[dict[Language, str], BeforeValidator(_by_language)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Regex = Annotated[re.Pattern[str], BeforeValidator(_code_pattern)]
Phrase = Annotated[re.Pattern[str], BeforeValidator(phrase_pattern)]


class Table(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            raise ValueError("must be a table")
        for key in sorted(table.keys() - cls.model_fields.keys()):
            meant = difflib.get_close_matches(key, cls.model_fields, 1)
            hint = f"did you mean {meant[0]}?" if meant else f"the keys are {', '.join(cls.model_fields)}"
            raise ValueError(f"unknown key {key}; {hint}")
        return table
