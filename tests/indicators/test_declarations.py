"""What holds for every declared indicator, and for the call and the command that list them."""

import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz.cli import main
from spamviz.collusion import groups
from spamviz.indicators.catalogue import INDICATORS, group_indicators
from spamviz.indicators.collusive import meetings
from spamviz.indicators.collusive.timing import TAU
from spamviz.indicators.indicator import FAMILIES
from spamviz.indicators.table import MEASURED, indicator_table
from spamviz.study import Study
from tests.indicators.test_definitions import untidy_reviews

OPTIONAL = ("rating", "date", "text", "brand", "description")


@pytest.fixture(scope="module")
def frame():
    frame = pd.DataFrame(untidy_reviews(3))
    return frame.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.pop("day"), "D"))


def table_of(frame):
    dump = spamviz.load(frame)
    return Study(dump).get(indicator_table).learn(np.arange(dump.reviewer_count, dtype=np.int8) % 2)


def test_the_papers_indicators_are_declared_in_its_order():
    papers = (
        "Unigrams POS PWF NWF SWF SRD BNF FPF SPF SAL RC BDS RDS TP TPG GD_I ED "
        "GTW GD_C GCS GMCS GETF GSR GS GSUP"
    )
    assert " ".join(name for name in INDICATORS if name in papers.split()) == papers


@pytest.mark.parametrize("declared", INDICATORS.values(), ids=INDICATORS)
def test_an_indicator_works_with_just_the_roles_that_it_declares(frame, declared):
    assert declared.family in FAMILIES and declared.title and declared.definition.endswith(".")
    assert not declared.compute.uses_labels
    table = table_of(frame.drop(columns=[role for role in OPTIONAL if role not in declared.needs]))
    scaled = table.columns[declared.name].scaled()
    assert len(scaled) == table.reviewer_count
    assert ((scaled >= 0) & (scaled <= 1)).all()


@pytest.mark.parametrize("role", OPTIONAL)
def test_without_a_role_its_indicators_are_absent_with_the_reason(frame, role):
    table = table_of(frame.drop(columns=role))
    needing = [name for name, declared in INDICATORS.items() if role in declared.needs]
    assert table.absent == dict.fromkeys(needing, f"the dump has no {role} column")
    assert set(table.columns) == set(INDICATORS) - set(needing)


def test_a_dump_of_one_review_gives_one_row_of_zeros(frame):
    found = spamviz.compute_indicators(spamviz.load(frame.dropna()[:1]))
    assert len(found) == 1 and {"GTW", "GCS", "TP", "SAL"} <= set(found)
    assert (found.drop(columns="reviewer") == 0).all(axis=None)


def test_a_set_that_the_dump_cant_give_is_refused_with_the_reason(frame):
    with pytest.raises(spamviz.InputError, match="no text column"):
        spamviz.compute_indicators(spamviz.load(frame.drop(columns="text")), indicators="LI")


def test_exploding_groups_leave_the_other_indicators(monkeypatch):
    monkeypatch.setattr(groups, "STEPS", 10_000)
    monkeypatch.setattr(groups, "STEPS_PER_OPINION", 0)
    reviewer, product = np.nonzero(np.random.default_rng(0).random((60, 60)) < 0.8)
    dump = spamviz.load(pd.DataFrame({"reviewer": reviewer, "product": product}).astype(str))
    found = spamviz.compute_indicators(dump)
    assert list(found) == ["reviewer", "RC"]
    assert "min_products" in found.attrs["absent"]["GS"]


def test_groups_too_many_to_compare_still_get_their_sizes(frame, monkeypatch):
    monkeypatch.setattr(meetings, "MOST_OPINIONS", 5)
    found = Study(spamviz.load(frame)).get(group_indicators)
    assert set(found.values) == {"GSR", "GS", "GSUP"}
    assert "Raise min_members" in found.absent["GTW"]


def test_a_parameter_is_read_only_by_its_own_indicator():
    assert [name for name, measured in MEASURED.items() if TAU in measured.parameters] == ["GTW"]


def test_each_group_has_the_eight_collusive_values(frame):
    study = Study(spamviz.load(frame.drop(columns="text")))
    found = study.get(group_indicators)
    assert set(found.absent) == {"GCS", "GMCS"}
    assert [len(values) for values in found.values.values()] == [len(study.get(groups.groups))] * 6


def test_the_matrix_of_some_rows_is_scaled_like_that_of_all(frame):
    table, rows = table_of(frame), np.array([4, 1])
    assert table.matrix().shape == (table.reviewer_count, len(table.names))
    np.testing.assert_array_equal(table.matrix(rows), table.matrix()[rows])


def test_the_command_writes_what_the_call_gives_and_says_what_is_absent(frame, tmp_path, capsys):
    source, out = tmp_path / "reviews.parquet", tmp_path / "indicators.csv"
    frame.drop(columns="brand").to_parquet(source)
    assert main(["indicators", str(source), "--out", str(out), "--raw", "--set", "tau=30"]) == 0
    expected = spamviz.compute_indicators(spamviz.load(source), raw=True, tau=30)
    pd.testing.assert_frame_equal(pd.read_csv(out), expected, check_dtype=False)
    said = capsys.readouterr().err
    assert "No BNF, BDS, RDS, TPG: the dump has no brand column." in said
    assert "No Unigrams: they are chosen from labels" in said


def test_the_command_refuses_a_parameter_that_it_does_not_use(frame, tmp_path, capsys):
    frame.to_parquet(source := tmp_path / "reviews.parquet")
    assert main(["indicators", str(source), "--out", str(tmp_path / "out.csv"), "--set", "window=3"]) == 2
    assert "no parameter 'window'" in capsys.readouterr().err
