"""What a saver's message says: `read(message, context)` gives a `Reading`, and changes nothing itself."""

from triage.desks.parking.reading.reader import read
from triage.desks.parking.reading.types import (
    Changes,
    Context,
    Doubt,
    Existing,
    Fact,
    Intent,
    Reading,
    Reference,
    WhatIf,
)

__all__ = [
    "Changes",
    "Context",
    "Doubt",
    "Existing",
    "Fact",
    "Intent",
    "Reading",
    "Reference",
    "WhatIf",
    "read",
]
