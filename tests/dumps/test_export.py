import csv
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spamviz
from spamviz.dumps import export
from spamviz.dumps.export import read_table, table_bytes, write_table

AWKWARD = [
    "-abc",
    "=1+1",
    "'=x",
    "'plain",
    "''-y",
    "@me",
    "+4",
    "007",
    "1e3",
    "a,b",
    'q"q',
    "名",
    "{=A1}",
    "null x",
]
ids = st.lists(
    st.text("-='+@a0 \t\n,\";é\\", min_size=1, max_size=5) | st.sampled_from(AWKWARD), min_size=1, max_size=6
)


@pytest.mark.parametrize("form", export.FORMATS)
@given(ids)
def test_an_export_reads_back_to_the_same_text(form, names):
    table = pa.table({"reviewer": names, "score": [-1.5] * len(names)})
    assert read_table(io.BytesIO(table_bytes(table, form))).to_pydict() == {
        "reviewer": names,
        "score": ["-1.5"] * len(names),
    }


@pytest.mark.parametrize("form", export.FORMATS)
def test_an_export_loads_as_a_dump_with_the_same_ids(tmp_path, form):
    write_table(
        pd.DataFrame({"reviewer": pd.Categorical(AWKWARD), "product": AWKWARD}), tmp_path / f"out.{form}"
    )
    dump = spamviz.load(tmp_path / f"out.{form}")
    assert set(dump.reviewer_ids.to_pylist()) == set(dump.product_ids.to_pylist()) == set(AWKWARD)


def test_no_text_cell_starts_like_a_formula_and_lists_stay_exact():
    table = pa.table({"=name": [*AWKWARD, " =x", "\t1"], "members": [AWKWARD] * (len(AWKWARD) + 2)})
    rows = list(csv.reader(io.StringIO(table_bytes(table, "csv").decode("utf-8-sig"))))
    assert not [cell for row in rows for cell in row if cell.lstrip(" ")[0] in "=+-@\t"]
    assert json.loads(rows[1][1]) == AWKWARD


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    write_table(pa.table({"a": [1]}), tmp_path / "out.csv")
    with pytest.raises(pa.ArrowInvalid):
        write_table(pa.table({"a": [b"\xff"]}), tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ['"a"\n1\n']


def test_rows_past_a_sheets_limit_go_on_to_the_next_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 4)
    write_table(pa.table({"reviewer": list("abcdefg"), "reviews": range(7)}), tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx")["reviewer"].to_pylist() == list("abcdefg")


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(spamviz.InputError, match=r"\.csv, \.parquet or \.xlsx"):
        write_table(pa.table({"a": [1]}), tmp_path / "out.txt")
