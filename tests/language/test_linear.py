from triage.language.linear import Classifier, pieces

EXAMPLES = [({"sun": 1.0}, {"day"}), ({"moon": 1.0}, {"night"}), ({"sun": 1.0, "low": 1.0}, {"day", "dusk"})]


def test_a_classifier_learns_its_examples_and_is_even_on_what_it_never_saw():
    classifier = Classifier.fit(EXAMPLES * 20)
    assert classifier.odds({"moon": 1.0})["night"] > 0.8
    assert classifier.odds({"sun": 1.0})["day"] > 0.8
    assert set(classifier.odds({"rain": 1.0}).values()) == {1 / 3}


def test_the_same_examples_give_the_same_file(tmp_path):
    for name in "ab":
        Classifier.fit(EXAMPLES * 5).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert Classifier.load(tmp_path / "a") == Classifier.fit(EXAMPLES * 5)


def test_korean_spacing_makes_no_difference():
    assert pieces("넣어 둘게요") == pieces("넣어둘 게요")
    assert {"park", "park it"} <= pieces("park it")
