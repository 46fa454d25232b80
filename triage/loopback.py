"""The released import path of `triage.testing.loopback`."""

from triage.testing.loopback import CutOff, Loopback, Refusal, Script, Scripted, Seen

__all__ = ["CutOff", "Loopback", "Refusal", "Script", "Scripted", "Seen"]
