import pandas as pd
import pytest

import spamviz
from spamviz.dumps.labelling import own_labels, read_labels

REVIEWS = pd.DataFrame(
    {"review_id": list("wxyz"), "reviewer": ["-a", "007", "7", "7"], "product": list("pppq")}
)


def by_account(dump, labels):
    return dict(zip(dump.reviewer_ids.to_pylist(), labels.reviewers.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "fake", "genuine"),
    [
        ("label", "1", "0"),
        ("label", "Y", "N"),
        ("Label", "Fake", "genuine"),
        ("label", "1.0", "0.0"),
        ("is_spam", "1", "-1"),
        ("is_genuine", "false", "true"),
    ],
)
def test_labels_are_read_in_their_usual_spellings_and_may_cover_a_part(write, name, fake, genuine):
    dump = spamviz.load(REVIEWS)
    labels = read_labels(
        dump, write("l.csv", f"reviewer,{name}\n'-a,{fake}\n007,{genuine}\nstranger,{fake}\n7,\n")
    )
    assert by_account(dump, labels) == {"-a": 1, "007": 0, "7": -1}


def test_minus_one_and_one_are_asked_about():
    dump, given = spamviz.load(REVIEWS), pd.DataFrame({"reviewer": ["7", "007"], "label": [-1, 1]})
    with pytest.raises(spamviz.InputError, match="--fake-label=-1"):
        read_labels(dump, given)
    assert by_account(dump, read_labels(spamviz.load(REVIEWS, fake_label=-1), given)) == {
        "-a": -1,
        "007": 0,
        "7": 1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("reviewer,label\nnobody,1\n", "matches the dump"),
        ("reviewer,label\n7,maybe\n", "'maybe'"),
        ("reviewer,note\n7,x\n", "no label column"),
        ("thing,label\n7,1\n", "no column of reviewers"),
        ("reviewer,label\n", "no rows"),
        ("reviewer,label\n7,1\n007\n", "can't be read"),
    ],
)
def test_a_bad_labels_file_gets_its_cause(write, content, message):
    with pytest.raises(spamviz.InputError, match=message):
        read_labels(spamviz.load(REVIEWS), write("l.csv", content))


def test_an_account_with_both_labels_has_neither():
    dump = spamviz.load(REVIEWS)
    labels = read_labels(dump, pd.DataFrame({"reviewer": ["7", "7", "007"], "label": [1, 0, 1]}))
    assert by_account(dump, labels) == {"-a": -1, "007": 1, "7": -1}


@pytest.mark.parametrize("dropped", [[], ["review_id"]])
def test_a_dumps_own_file_can_be_given_as_its_labels(write, dropped):
    path = write("r.csv", REVIEWS.assign(label=[1, 0, 0, 1]).drop(columns=dropped).to_csv(index=False))
    dump = spamviz.load(path)
    assert read_labels(dump, path).version == own_labels(dump).version
    assert sorted(own_labels(dump).reviews) == [0, 0, 1, 1]
    half = REVIEWS.assign(label=[1, None, None, 0]).drop(columns=dropped)
    assert sorted(read_labels(dump, half).reviews) == [-1, -1, 0, 1]


def test_labels_change_nothing_else_and_are_never_a_kept_column():
    plain = spamviz.load(REVIEWS.drop(columns="review_id"))
    labelled = spamviz.load(
        REVIEWS.drop(columns="review_id").assign(label=[1, 0, 0, 1], is_fake=[1, 0, 0, 1])
    )
    assert labelled.reviews.drop_columns("label").equals(plain.reviews)
    assert labelled.fingerprint != plain.fingerprint
    assert own_labels(plain) is None
