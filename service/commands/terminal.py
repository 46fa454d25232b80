"""Printing text that came from users or models."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: object) -> str:
    """Control characters could move the cursor, retitle the window or reverse a line, so they are shown."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
