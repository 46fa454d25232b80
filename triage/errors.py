"""Every error that Triage raises on purpose, sorted by who must act."""


class TriageError(Exception):
    """The message names the cause; `code` is stable, for programs."""

    code = "error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.code = code or self.code


class InvalidInput(TriageError):
    """The caller must change the request."""

    code = "invalid_input"


class NotFound(TriageError):
    """The caller named a session, memory, desk or product that doesn't exist."""

    code = "not_found"


class UnknownProduct(NotFound, InvalidInput):
    """Not found, and also one bad value among a saver's, which a consultation refuses like the others."""

    code = "unknown_product"


class Busy(TriageError):
    """The caller must wait for the session's other messages."""

    code = "session_busy"


class Unavailable(TriageError):
    """The provider or the store failed. Nothing was changed, so the caller may try again."""

    code = "unavailable"


class ConfigError(TriageError):
    """The operator must mend a setting or a file."""

    code = "bad_configuration"
