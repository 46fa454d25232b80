"""Reading text files as people save them."""

from pathlib import Path

import charset_normalizer

from triage.errors import InvalidInput

MAX_BYTES = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "euc_kr", "cp949", "cp1252"]


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise InvalidInput(f"{path}: the file is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def decode(data: bytes, name: object) -> str:
    """Lines of the result end in a plain newline."""
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0)
    # The library's own first choice for an English file with a ₩ or one Korean word in it is CP1252.
    match = max(
        matches,
        key=lambda m: ("utf_8" in m.could_be_from_charset, "euc_kr" in m.could_be_from_charset),
        default=None,
    )
    if match is None or "\0" in str(match):
        raise InvalidInput(f"{name}: not text in UTF-8, UTF-16, CP949 or CP1252; save the file as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
