import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from spamviz.cluster.pieces import listed, packed, spans_of, tables_in

TEXTS = st.lists(st.sampled_from(["fine", " ", "\n", "\r\n", '"', ", ", "é", '", ']), max_size=8).map("".join)


def read_in_pieces(path, size):
    spans = spans_of(listed([path])[0], size)
    tables = [raw for piece in packed(spans, size) for raw in tables_in(piece)]
    assert not any(raw.rejected.num_rows for raw in tables)
    return len(spans), [row for raw in tables for row in raw.table.to_pylist()]


@pytest.mark.parametrize("names", [["text", "reviewer", "product"], ["reviewer", "product", "text"]])
@settings(max_examples=15, phases=[Phase.generate])
@given(texts=st.lists(TEXTS, min_size=20, max_size=30), size=st.integers(60, 200))
def test_no_cut_falls_inside_a_quoted_cell(names, texts, size):
    rows = [
        {"reviewer": f"u{number}", "product": "p", "text": text or None} for number, text in enumerate(texts)
    ]
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder) / "reviews.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, names)
            writer.writeheader()
            writer.writerows(rows)
        assert read_in_pieces(path, size)[1] == rows


def test_stray_quotes_cost_no_row(tmp_path):
    (path := tmp_path / "reviews.csv").write_text(
        "reviewer,product,text\n" + "".join(f'u{number},p,a 5" screen\n' for number in range(100))
    )
    count, rows = read_in_pieces(path, 300)
    assert count > 3
    assert rows == [
        {"reviewer": f"u{number}", "product": "p", "text": 'a 5" screen'} for number in range(100)
    ]


@pytest.mark.parametrize(("encoding", "is_cut"), [("gb18030", True), ("utf-16", False)])
def test_other_encodings_are_cut_only_where_a_line_break_is_one_byte(tmp_path, encoding, is_cut):
    text = "这个商品质量很好，我非常喜欢，下次还会再来购买"
    lines = "".join(f"u{number},p,{text}\n" for number in range(100))
    (path := tmp_path / "reviews.csv").write_text("reviewer,product,text\n" + lines, encoding)
    count, rows = read_in_pieces(path, 1000)
    assert (count > 1, [row["text"] for row in rows]) == (is_cut, [text] * 100)
