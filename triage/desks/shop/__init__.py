"""A made-up shop: an FAQ, three actions and a known user, and with an LLM a team of analysts."""

from pathlib import Path

import httpx2 as httpx

from triage.desks.file.desk import FileDesk
from triage.desks.shop import api


def build() -> FileDesk:
    return FileDesk("shop", Path(__file__).with_name("desk.toml"), httpx.MockTransport(api.answer))
