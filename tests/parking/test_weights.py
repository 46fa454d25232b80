"""The shipped weights still fit the features and the messages. If not, run scripts/train."""

import pytest

from scripts.training import fit
from triage.desks.parking.reading import gist

NAMES = ["amount", "months", "max_accounts", "intent", "reply"]


@pytest.mark.parametrize("name", NAMES)
def test_a_classifier_knows_a_sample_of_its_messages(name, monkeypatch):
    every = fit.labelled
    monkeypatch.setattr(fit, "labelled", lambda file: every(file)[::20])
    judged = [(gist.classifier(name).odds(features), right) for features, right in fit.examples()[name]]
    assert sum(max(odds, key=odds.get) in right for odds, right in judged) >= 0.97 * len(judged) > 0
