"""`{order}`, `{user.id}` and `${TOKEN}` in a desk file's texts. A value is never read as a template."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\$\{(?P<secret>[A-Z_][A-Z0-9_]*)\}|\{(?P<path>[\w-]+(?:\.[\w-]+)*)\}")
_LONGEST_VALUE = 2000


def paths_in(templates: Iterable[str]) -> list[str]:
    return [found["path"] for text in templates for found in _PLACEHOLDER.finditer(text) if found["path"]]


def secrets_in(templates: Iterable[str]) -> list[str]:
    return [found["secret"] for text in templates for found in _PLACEHOLDER.finditer(text) if found["secret"]]


def lacks_user(templates: Iterable[str], user: Mapping[str, Any]) -> bool:
    """Whether the templates name something of the user that the operator's backend didn't give."""
    named = [path for path in paths_in(templates) if path.startswith("user.")]
    return any(look_up(path, {"user": user}) in (None, "") for path in named)


def look_up(path: str, values: Any) -> Any:
    """`result.items.0.name`, or None if there is no such thing."""
    for name in path.split("."):
        if isinstance(values, Mapping):
            values = values.get(name)
        elif isinstance(values, list | tuple) and name.isdecimal() and int(name) < len(values):
            values = values[int(name)]
        else:
            return None
    return values


def fill(
    template: str,
    values: Mapping[str, Any],
    escape: Callable[[str], str] = str,
    secrets: Mapping[str, str] | None = None,
) -> str:
    """A placeholder with no value stays as it is written."""

    def replacement(found: re.Match[str]) -> str:
        if found["secret"]:
            return (secrets or {}).get(found["secret"], found[0])
        value = look_up(found["path"], values)
        return found[0] if value is None else escape(_as_text(value)[:_LONGEST_VALUE])

    return _PLACEHOLDER.sub(replacement, template)


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    if isinstance(value, Mapping):
        return " ".join(f"{name}: {_as_text(each)}" for name, each in value.items())
    return str(value)
