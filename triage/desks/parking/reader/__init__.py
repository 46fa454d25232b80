"""What a saver's message says: `read(message, context)` gives a `Reading`, and changes nothing itself."""

from triage.desks.parking.reader.labels import Intent, Topic
from triage.desks.parking.reader.reading import read
from triage.desks.parking.reader.types import Ask, Changes, Context, Reading, Unused

__all__ = ["Ask", "Changes", "Context", "Intent", "Reading", "Topic", "Unused", "read"]
