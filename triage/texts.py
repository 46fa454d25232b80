"""What the product says lives in `ko.toml` and `en.toml` files, apart from the logic."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

Language = Literal["ko", "en"]


class Texts:
    """The texts of one folder in one language: `Texts(folder, "ko")("plans.title", months=6)`."""

    def __init__(self, folder: Path, language: Language) -> None:
        self.language = language
        self._texts = _load(folder / f"{language}.toml")

    def __call__(self, key: str, /, **values: object) -> str:
        return self._texts[key].format(**values)

    def __contains__(self, key: str) -> bool:
        return key in self._texts


@cache
def _load(path: Path) -> dict[str, str]:
    return _flatten(tomllib.loads(path.read_text(encoding="utf-8")))


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in table.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
