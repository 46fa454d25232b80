"""A person as one more specialist."""

from pathlib import Path

TEXTS = Path(__file__).parent
