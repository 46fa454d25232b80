"""What the table `[specialists.KEY.action]` may say."""
# ruff: noqa: RUF012 (these are pydantic models, which copy their defaults)

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from triage.desks.file.templates import paths_in, secrets_in
from triage.desks.file.values import Regex, Table, Wording

_ORIGIN = r"https?://[^/?#\s]+|\$\{\w+\}[^/?#\s]*"
_OWN_HEADERS = {"host", "idempotency-key", "content-length", "content-type", "transfer-encoding"}


def _by_value(choices: object) -> object:
    return {str(choice): str(choice) for choice in choices} if isinstance(choices, list) else choices


class FieldTable(Table):
    question: Wording
    name: Wording = {}
    type: Literal["text", "date", "amount"] = "text"
    pattern: Regex | None = None
    choices: Annotated[dict[str, Wording], BeforeValidator(_by_value)] = {}
    """What the user is shown, by the value that is sent."""

    @property
    def is_free_text(self) -> bool:
        return self.type == "text" and not self.pattern and not self.choices

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if [self.type != "text", bool(self.pattern), bool(self.choices)].count(True) > 1:
            raise ValueError("give only one of type, pattern and choices")
        return self


class ActionTable(Table):
    ask: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], FieldTable] = {}
    confirm: Wording = {}
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "POST"
    url: str
    headers: dict[str, str] = {}
    timeout: float = Field(10, gt=0, le=120)
    reply: Wording
    refused: Wording = {}

    @property
    def has_effect(self) -> bool:
        return self.method != "GET"

    @property
    def request_templates(self) -> list[str]:
        return [self.url, *self.headers.values()]

    @property
    def templates(self) -> list[str]:
        return [*self.request_templates, *self.confirm.values(), *self.reply.values(), *self.refused.values()]

    @field_validator("method", mode="before")
    @classmethod
    def _in_capitals(cls, method: object) -> str:
        return str(method).upper()

    @field_validator("url")
    @classmethod
    def _names_its_host(cls, url: str) -> str:
        origin = re.match(_ORIGIN, url)
        if not origin:
            raise ValueError("must begin with http://, https:// or a ${VARIABLE}")
        if paths_in([origin[0]]):
            raise ValueError("only this file may choose the host, so a {placeholder} must come after a /")
        return url

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if name.lower() in _OWN_HEADERS or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
                raise ValueError(f"{name} can't be set here")
        return headers

    def check_placeholders(self, remembered: set[str]) -> None:
        if taken := self.ask.keys() & {"user", "result"}:
            raise ValueError(f"ask.{min(taken)}: this name is taken; choose another")
        before = {*self.ask, *remembered, "user"}
        texts = {
            "url": ([self.url], before),
            "headers": (list(self.headers.values()), before),
            "confirm": (list(self.confirm.values()), before),
            "reply": (list(self.reply.values()), before | {"result"}),
            "refused": (list(self.refused.values()), before | {"result"}),
        }
        for key, (templates, known) in texts.items():
            if unknown := [path for path in paths_in(templates) if path.split(".")[0] not in known]:
                raise ValueError(f"{key}: no value {{{unknown[0]}}}; there are {', '.join(sorted(known))}")
            if key not in ("url", "headers") and secrets_in(templates):
                raise ValueError(f"{key}: a ${{VARIABLE}} is a secret, and can't be shown to the user")
