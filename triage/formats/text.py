"""Reading text files as people save them."""

import codecs
from pathlib import Path

from triage.errors import InvalidInput

MAX_BYTES = 20_000_000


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
    """Try UTF-16, UTF-8, then CP949. Lines of the result end in a plain newline."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    readable = data.decode("utf-8", "replace").replace("\0", "\ufffd").partition("\ufffd")[0]
    line = readable.count("\n") + 1
    raise InvalidInput(f"{name}: line {line}: not text in UTF-8, UTF-16 or CP949; save the file as UTF-8")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if even + odd > len(data) // 20:  # UTF-16 without a mark: spaces and digits leave zero bytes.
        return ("utf-16-be" if even > odd else "utf-16-le",)
    return ("utf-8-sig", "cp949")
