import pytest

from triage.language.classifier import Classifier

SENTENCES = {"red apple": "fruit", "ripe pear": "fruit", "red bus": "vehicle", "빠른 기차": "vehicle"}


def features(text):
    return dict.fromkeys(text.split(), 1.0)


def fitted(**options):
    return Classifier.fit([(features(text), label) for text, label in SENTENCES.items()] * 5, **options)


def test_the_likeliest_label_comes_first_and_the_odds_add_up():
    odds = fitted().odds(features("ripe apple"))
    assert list(odds) == ["fruit", "vehicle"]
    assert odds["fruit"] > 0.9 and sum(odds.values()) == pytest.approx(1)


def test_what_was_never_seen_gets_even_odds():
    assert fitted().odds(features("blue whale")) == {"fruit": 0.5, "vehicle": 0.5}


def test_an_example_with_several_right_labels_leaves_the_choice_to_the_others():
    examples = [({"x": 1.0}, {"a", "b"}), ({"x": 1.0}, {"b", "c"})] * 20
    assert Classifier.fit(examples).odds({"x": 1.0})["b"] > 0.9


def test_rare_features_can_be_left_out():
    examples = [
        (features("red apple"), "fruit"),
        (features("ripe apple"), "fruit"),
        ({"bus": 1.0}, "vehicle"),
    ]
    assert list(Classifier.fit(examples, min_count=2).rows) == ["apple"]


def test_the_same_examples_give_the_same_file_and_it_loads_unchanged(tmp_path):
    fitted().save(tmp_path / "first")
    fitted().save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert Classifier.load(tmp_path / "first").odds({"기차": 1.0}) == fitted().odds({"기차": 1.0})
