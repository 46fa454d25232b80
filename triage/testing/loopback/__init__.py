"""A strict stand-in for a provider on 127.0.0.1, for trying desks without a key."""

from triage.testing.loopback.scripts import CutOff, Refusal, Script, Scripted, Seen
from triage.testing.loopback.server import Loopback

__all__ = ["CutOff", "Loopback", "Refusal", "Script", "Scripted", "Seen"]
