import json

import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz import progress
from spamviz.cli import main
from spamviz.dumps.labels import UNKNOWN
from spamviz.errors import InputError
from spamviz.evaluation.census import census
from spamviz.evaluation.compare import compare
from spamviz.evaluation.metrics import METRICS
from spamviz.evaluation.neighbourhoods import neighbourhoods
from spamviz.evaluation.splits import stratified_folds
from spamviz.evaluation.suspects import suspects
from spamviz.evaluation.sweeps import sweep
from spamviz.evaluation.trial import trial_of
from spamviz.indicators.table import INDICATORS_PARAMETER
from spamviz.methods.catalogue import METHODS
from spamviz.methods.method import Method, Prediction
from spamviz.study import step
from tests.methods.ring_site import ring_site, study_of
from tests.methods.test_knn_plus import similarities_of

REVIEWS, LABELS = ring_site()
REVIEW_LABELS = REVIEWS[["review_id"]].assign(label=REVIEWS["reviewer"].str.startswith("f").astype(int))


@pytest.fixture(scope="module")
def dump():
    return spamviz.load(REVIEWS)


def test_a_row_for_each_method_with_errors_and_tests(dump):
    table = spamviz.evaluate(dump, LABELS, methods=["knn", "knn-plus"], folds=5)
    assert list(table["method"]) == ["knn", "knn-plus"]
    assert list(table.columns[1:9]) == list(METRICS) and table["f1_se"].notna().all()
    assert list(table["base_rate"]) == pytest.approx([0.4, 0.4]) and (table["f1"] > 0.9).all()
    assert table["p_vs_knn"][1] == table["p_vs_knn-plus"][0]
    assert "Random folds flatter KNN+" in table.attrs["notes"][-1]
    assert spamviz.evaluate(dump, LABELS, "knn", threshold=0)["recall"][0] == 1


@pytest.mark.parametrize("labels", [LABELS, REVIEW_LABELS], ids=["accounts", "reviews"])
def test_a_method_that_copies_every_label_it_sees_learns_nothing_of_the_tested(labels):
    @step(labels=True)
    def copy(study):
        return Prediction(np.maximum(study.labels.of_accounts(study.dump), 0).astype(float))

    study = study_of(REVIEWS, labels)
    trial = trial_of(study, Method("copy", "Copy", "", copy), study.get(stratified_folds))
    assert len(trial.accounts.score) == len(LABELS) and not trial.accounts.score.any()


def test_unigrams_are_chosen_inside_the_training_part():
    # Among this many words, those picked on all the labels would tell the classes apart by luck alone.
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmnprst"), 7)) for _ in range(1_500)]
    texts = ["it was the " + " and the ".join(random.choice(words, 40)) for _ in range(200)]
    reviews = pd.DataFrame({"reviewer": [f"u{n}" for n in range(200)], "product": "p", "text": texts})
    table = spamviz.evaluate(
        spamviz.load(reviews.assign(label=[0, 1] * 100)), methods="logistic", indicators="LI", folds=5
    )
    assert table["auc"][0] < 0.62


def test_reviews_of_an_account_with_a_mixed_record_are_tested_too(dump):
    labels = REVIEW_LABELS.copy()
    labels.loc[REVIEWS.index[REVIEWS["reviewer"] == "g0"][:3], "label"] = 1
    comparison = compare(study_of(REVIEWS, labels), [METHODS["knn"]])
    assert comparison.tested == len(LABELS) - 1
    assert len(comparison.reviews.is_fake) == len(REVIEWS)
    assert comparison.table(0.5)["review_auc"][0] > 0.9


def test_methods_are_compared_on_the_accounts_that_all_can_judge(dump):
    table = spamviz.evaluate(dump, LABELS, ["spamtracer", "knn"], min_reviews=7, folds=3)
    enough = int((REVIEWS["reviewer"].value_counts() >= 7).sum())
    assert list(table["accounts"]) == [enough] * 2 and table["base_rate"].nunique() == 1
    assert f"SpamTracer can judge only {enough} of the 150" in " ".join(table.attrs["notes"])


def test_without_names_every_method_that_suits_the_dump_runs():
    table = spamviz.evaluate(spamviz.load(REVIEWS[["reviewer", "product"]]), LABELS, folds=2)
    assert set(table["method"]) == set(METHODS) - {"spamtracer"}
    assert "SpamTracer is left out" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (None, {}, "needs labels"),
        (LABELS.iloc[:30], {}, "one class"),
        (LABELS.assign(reviewer="z" + LABELS["reviewer"]), {}, "no account|match|none"),
        (LABELS.iloc[56:], {}, "4 fake and 90 genuine.*folds=4"),
        (LABELS, {"split": "random"}, "split must be one of"),
        (LABELS, {"iterations": 3}, "no parameter 'iterations'"),
        (LABELS, {"indicators": "LI"}, "no text column"),
    ],
)
def test_bad_input_gets_a_message(dump, labels, options, message):
    with pytest.raises(InputError, match=message):
        spamviz.evaluate(dump, labels, ["svm"], **options)


def test_the_command_prints_json_or_a_table(tmp_path, capsys):
    REVIEWS.to_csv(tmp_path / "reviews.csv", index=False)
    REVIEW_LABELS.to_csv(tmp_path / "labels.csv", index=False)
    command = ["evaluate", str(tmp_path / "reviews.csv"), "--labels", str(tmp_path / "labels.csv")]
    command += ["--method", "knn", "--method", "knn-plus"]
    assert main([*command, "--json", "--split", "bfs", "--set", "window=10"]) == 0
    printed = capsys.readouterr()
    assert [row["method"] for row in json.loads(printed.out)] == ["knn", "knn-plus"]
    assert "BFS split" in printed.err
    assert main(command) == 0
    assert "Reviews\n" in capsys.readouterr().out
    assert main([*command, "--method", "forest"]) == 2


def test_a_sweep_notes_the_sets_that_the_dump_lacks():
    study = study_of(REVIEWS, LABELS, folds=3)
    swept = sweep(study, [METHODS["knn-plus"], METHODS["knn"]], INDICATORS_PARAMETER, ["LI", "IBI", "CBI"])
    table = swept.table(0.5).set_index(["method", "indicators"])
    alone = spamviz.evaluate(study.dump, LABELS, ["knn-plus", "knn"], folds=3, indicators="IBI")
    assert table.loc[("knn", "IBI"), "f1"] == alone["f1"][1]
    assert table.loc[("knn-plus", "IBI"), "p_vs_knn"] == alone["p_vs_knn"][0]
    assert len(table) == 4 and "No figures for indicators=LI" in swept.notes[0]


def test_neighbourhoods_count_the_similar_pairs():
    study = study_of(REVIEWS, LABELS)
    pairs = pd.Series(similarities_of(study))
    found = study.get(neighbourhoods)
    both_fake = pairs[[u[0] == v[0] == "f" for u, v in pairs.index]]
    curve = found.similarities.query("pair == 'Both fake'").set_index("similarity")["share"]
    assert curve[0.605] == pytest.approx((both_fake > 0.605).sum() / (60 * 59))
    assert curve[0] == pytest.approx(len(both_fake) / (60 * 59))
    assert found.neighbours["neighbours"].max() == pairs.groupby(level=0).size().max()


def test_the_census_counts_labels():
    table = study_of(REVIEWS, LABELS.iloc[10:]).get(census).set_index("what")
    assert list(table.loc["Accounts"]) == [140, 150] and table.loc["Fake accounts", "labelled"] == 50
    assert table.loc["Fake reviews", "labelled"] == REVIEWS["reviewer"].str.match("f[1-5]").sum()


def test_suspects_are_the_unlabelled_accounts_with_their_voters():
    study = study_of(REVIEWS, LABELS.iloc[::2])
    found = suspects(study, METHODS["knn-plus"])
    assert len(found.listed) == 75 and (found.listed["label"] == UNKNOWN).all()
    assert found.listed["score"].is_monotonic_decreasing
    shares = found.votes.groupby("code")["label"].mean()
    assert list(shares[found.listed["code"]]) == list(found.listed["score"])


def test_a_listener_hears_each_split_and_can_cancel_between_them():
    study, heard = study_of(REVIEWS, LABELS), []

    def listen(doing, done):
        heard.append((doing, done))
        if done:
            raise TimeoutError

    with progress.listening(listen), pytest.raises(TimeoutError):
        compare(study, [METHODS["knn"], METHODS["svm"]], lenient=True)
    assert {doing for doing, _ in heard} == {"Testing KNN"} and ("Testing KNN", 0.1) in heard
