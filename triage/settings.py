"""Settings, from the environment or `.env`, checked at start."""

import datetime as dt
import os
from pathlib import Path
from typing import Literal, Self

from dotenv import dotenv_values
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from triage.errors import ConfigError

KOREAN_TIME = dt.timezone(dt.timedelta(hours=9))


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
        causes = [_variable(problem["loc"]) + problem["msg"] for problem in error.errors()]
        # The cause is left out because it quotes the values, which may be secrets.
        raise ConfigError("; ".join(causes + slips()).replace("Value error, ", "")) from None


def slips() -> list[str]:
    """Variables that are set but have no effect, each with what was probably meant."""
    given = {name for name, value in (dotenv_values(".env") | dict(os.environ)).items() if value}
    if "OPEN_API_KEY" in given and "OPENAI_API_KEY" not in given:
        return ["OPEN_API_KEY is set but is not read: the variable is called OPENAI_API_KEY"]
    return []


def variable_name(field: str) -> str:
    return field.upper() if field.lower().startswith("openai_") else f"TRIAGE_{field.upper()}"


def _variable(location: tuple[int | str, ...]) -> str:
    return f"{variable_name(str(location[0]))}: " if location else ""
