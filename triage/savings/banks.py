"""What a bank is called in each language."""

import tomllib
from functools import cache
from pathlib import Path

from triage.savings.facts import institution


def bank_name(bank: str, language: str) -> str:
    """In English where that name is known, and otherwise as given. Any spelling of the bank will do."""
    if language != "en":
        return bank
    key = institution(bank)
    short = key.removesuffix("저축은행")
    if short == key:
        return _names()["banks"].get(key, bank)
    short = _names()["savings_banks"].get(short, short)
    return f"{short} Savings Bank" if short and short.isascii() else bank


@cache
def _names() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("banks.toml").read_text(encoding="utf-8"))
