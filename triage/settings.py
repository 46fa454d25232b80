"""Settings, from the environment or `.env`, checked at start."""

import datetime as dt
import io
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, Self

from dotenv.parser import Binding, parse_stream
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from triage.errors import ConfigError
from triage.validation import cause

KOREAN_TIME = dt.timezone(dt.timedelta(hours=9))

_ORIGIN = re.compile(r"https?://(?:(?:\*\.)?[a-z\d.-]+|\[[a-f\d:]+\])(?::(?:\d+|\*))?/?", re.I | re.ASCII)


def _default_database() -> str:
    folder = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local/share"
    return f"sqlite:///{Path(folder) / 'triage' / 'triage.db'}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TRIAGE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        allow_inf_nan=False,
    )

    openai_api_key: SecretStr | None = Field(None, validation_alias="openai_api_key")
    openai_base_url: str | None = Field(None, validation_alias="openai_base_url", pattern=r"^https?://")
    model: str | None = None
    model_api: Literal["responses", "chat"] = "responses"
    shortcuts: bool = True
    context_tokens: int = Field(12_000, ge=1_000)
    turn_timeout: float = Field(60, gt=0)

    database_url: str = Field(default_factory=_default_database, repr=False)
    session_days: float = Field(30, gt=0)
    memory_days: float | None = Field(None, gt=0)
    catalog: Path | None = None
    desks: Path | None = None
    only_desks: str = ""
    contact: str | None = None
    staffed: bool = False
    wait_minutes: float = Field(10, gt=0)
    webhook_url: SecretStr | None = None
    today: dt.date | None = None
    export_traces: bool = False

    operator_token: SecretStr | None = None
    api_key: SecretStr | None = None
    cors_origins: str = ""
    embed_origins: str = ""
    rate_limit: int = Field(600, ge=0)
    max_turns: int = Field(1_000, ge=1)
    max_in_flight: int = Field(2_000, ge=1)

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: str) -> str:
        if not url.startswith(("sqlite:///", "postgresql://", "postgres://", "postgresql+asyncpg://")):
            raise ValueError("must start with sqlite:/// or postgresql://")
        return url

    @field_validator("webhook_url")
    @classmethod
    def _is_a_web_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.match(r"https?://[^\s/]\S*$", url.get_secret_value()):
            raise ValueError("must be a URL that starts with http:// or https://")
        return url

    @field_validator("embed_origins")
    @classmethod
    def _are_origins(cls, origins: str) -> str:
        if not all(origin == "*" or _ORIGIN.fullmatch(origin) for origin in listed(origins)):
            raise ValueError("must be origins with no path, such as https://shop.example")
        return origins

    @model_validator(mode="after")
    def _model_has_a_provider(self) -> Self:
        if self.uses_llm and not (self.openai_api_key or self.openai_base_url):
            raise ValueError(f"TRIAGE_MODEL={self.model} needs OPENAI_API_KEY or OPENAI_BASE_URL")
        return self

    @property
    def uses_llm(self) -> bool:
        return self.model != "builtin" and bool(self.model or self.openai_api_key)

    def date(self) -> dt.date:
        return self.today or dt.datetime.now(KOREAN_TIME).date()


def load_settings() -> Settings:
    try:
        return Settings()
    except UnicodeDecodeError as error:
        raise ConfigError(".env is not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        causes = [cause(_variables(problem["loc"]), problem["msg"]) for problem in error.errors()]
        # The cause is left out because it quotes the values, which may be secrets.
        raise ConfigError("; ".join(causes + slips())) from None


def listed(setting: str) -> list[str]:
    return setting.replace(",", " ").split()


def slips() -> list[str]:
    """Settings that are given but have no effect, each with what was probably meant. No value is quoted."""
    lines = _env_file()
    given = {line.key.upper() for line in lines if line.key and line.value}
    given |= {name.upper() for name, value in os.environ.items() if value}
    known = [variable_name(field) for field in Settings.model_fields]

    found = [slip for line in lines if (slip := _unreadable(line))]
    if "OPEN_API_KEY" in given and "OPENAI_API_KEY" not in given:
        found.append("OPEN_API_KEY is set but is not read: the variable is called OPENAI_API_KEY")
    for name in sorted(given.difference(known)):
        if name.startswith("TRIAGE_"):
            meant = get_close_matches(name, known, n=1, cutoff=0.75)
            hint = f"did you mean {meant[0]}?" if meant else "there is no such setting"
            found.append(f"{name} is set but is not read: {hint}")
    return found


def variable_name(field: str) -> str:
    return field.upper() if field.lower().startswith("openai_") else f"TRIAGE_{field.upper()}"


def _variables(location: tuple[int | str, ...]) -> list[str]:
    return [variable_name(str(field)) for field in location[:1]]


def _env_file() -> list[Binding]:
    path = Path(".env")
    return list(parse_stream(io.StringIO(path.read_text("utf-8-sig")))) if path.is_file() else []


def _unreadable(line: Binding) -> str | None:
    text = line.original.string.lstrip()
    number = line.original.line + line.original.string.removesuffix(text).count("\n")
    name = re.match(r"(?:export )?((?:TRIAGE|OPENAI)_[A-Z_]+)", text)
    place = f".env line {number} ({name[1]})" if name else f".env line {number}"
    if line.error or (line.key and line.value is None):
        return f"{place} can't be parsed and has no effect: write NAME=value, and close any quote"
    if re.search(r"\n(?:export )?(?:TRIAGE|OPENAI)_\w+ ?=", line.value or ""):
        return f"{place} has an unclosed quote, which swallows the settings below it"
    return None
