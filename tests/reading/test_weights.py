"""The shipped weights fit the messages and the features. If not, run scripts/train."""

from collections import defaultdict

import pytest

from scripts.training import fit
from scripts.training.messages import load
from triage.desks.parking.reader.labels import HEADS, NONE
from triage.desks.parking.reader.model import likeliest, shipped

MESSAGES = fit.all_messages()


def test_they_were_fitted_on_these_very_messages():
    assert fit.FITTED_ON.read_text().strip() == fit.digest(MESSAGES)


def test_every_head_knows_a_sample_of_its_messages():
    judged = defaultdict(list)
    for message in MESSAGES[::15]:
        for head, (features, label) in fit.examples(message):
            judged[head].append(likeliest(shipped().heads[head].odds(features)) == label)
    assert judged.keys() == shipped().heads.keys()
    assert {head for head, hits in judged.items() if sum(hits) < 0.9 * len(hits)} == set()


def test_every_label_has_been_learnt():
    for head, labels in HEADS.items():
        assert set(shipped().heads[head].labels) == {NONE, *labels}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3천만원", "must come first"),
        ("== later:\n네", "the stage is"),
        ("== first: rank\n순위", "no label is called 'rank'"),
        ("== first: ranking steps\n순위", "choose one of"),
        ("== plans: yes\n네", "only a message at the stage"),
        ("== first:\n[3천|sum]", "m.txt:2: no role is called 'sum'"),
        ("== first:\n3천|amount]", "a mark is written"),
    ],
)
def test_a_slip_in_a_file_of_messages_is_named(tmp_path, content, cause):
    (tmp_path / "m.txt").write_text(content, "utf-8")
    with pytest.raises(ValueError, match=cause):
        list(load(tmp_path / "m.txt"))
