import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz.dumps.labels import Labels
from spamviz.parameters import Parameter, check_settings
from spamviz.study import Study, step

SIZE = Parameter("size", 2, "Size", "", low=1, high=9)
SHARE = Parameter("share", 0.5, "Share", "")


@pytest.fixture(scope="module")
def dump():
    return spamviz.load(pd.DataFrame({"reviewer": ["a"], "product": ["p"], "rating": [5]}))


def test_a_step_is_computed_again_only_when_what_it_reads_changes(dump):
    calls = []
    sized = step(SIZE)(lambda study: calls.append(study.value(SIZE)))
    outer = step(sized, SHARE)(lambda study: study.get(sized))
    study = Study(dump)
    for settings in ({}, {"share": 0.1}, {"size": "2"}, {"size": 3}):
        study.with_settings(**settings).get(outer)
    assert calls == [2, 3]


def test_a_step_sees_only_what_it_declares(dump):
    study = Study(dump, labels=Labels(np.ones(1, np.int8), np.ones(1, np.int8)))
    assert study.get(step()(lambda inner: inner.labels)) is None
    with pytest.raises(LookupError):
        study.get(step(SIZE)(lambda inner: inner.value(SHARE)))


@pytest.mark.parametrize(
    "given", [{"size": 0}, {"size": 2.5}, {"size": "two"}, {"share": "nan"}, {"sise": 2}]
)
def test_bad_settings_are_refused(given):
    with pytest.raises(spamviz.InputError, match=r"size|share"):
        check_settings(given, [SIZE, SHARE])


@pytest.mark.parametrize(
    "call", ["find_groups", "colluder_graph", "compute_indicators", "radius_tracks", "score", "evaluate"]
)
def test_a_call_that_is_given_no_dump_points_to_load(call):
    with pytest.raises(spamviz.InputError, match=r"spamviz\.load"):
        getattr(spamviz, call)(pd.DataFrame({"reviewer": ["a"], "product": ["p"]}))


def test_the_python_calls_do_not_import_streamlit():
    script = "import sys, spamviz; [getattr(spamviz, name) for name in spamviz.__all__]\n"
    script += "print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
