"""The released import path of `triage.testing.loopback`."""

from triage.testing.loopback import Loopback, Refusal, Script, Scripted, Seen

__all__ = ["Loopback", "Refusal", "Script", "Scripted", "Seen"]
