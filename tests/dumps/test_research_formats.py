import pytest

import spamviz

LINES = "1::1193::5::978300760\n1::661::3::978302109\n02::661::4::978301968\n"


def block(reviewer, score, text):
    return f"product/productId: B1\nreview/userId: {reviewer}\nreview/score: {score}\nreview/text: {text}\n\n"


@pytest.mark.parametrize("header", ["", "\ufeffUserID::MovieID::Rating::Timestamp\r\n"])
def test_cells_between_double_colons_are_read(write, header):
    columns = {} if header else {"reviewer": 1, "product": 2}
    dump = spamviz.load(write("ratings.dat", f"{header}{LINES}3::661\n"), columns=columns)
    assert sorted(dump.reviewer_ids.to_pylist()) == ["02", "1"]
    assert sorted(dump.reviews["rating"].to_pylist()) == [3, 4, 5]
    assert str(min(dump.reviews["date"].to_pylist())) == "2000-12-31 22:12:40"
    assert dump.report.rejected["row"].to_pylist() == ["3::661"]


def test_double_colons_in_a_title_are_no_separator(write):
    dump = spamviz.load(write("a.csv", "Report :: March :: 2024\nuser_id,product_id,rating\na,b,5\nc,d,4\n"))
    assert sorted(dump.reviewer_ids.to_pylist()) == ["a", "c"]


def test_blocks_of_fields_are_read_with_their_continued_lines(write):
    text = block("A1", "5.0", "Good: very\ngood") + block("unknown", "1.0", "Bad") + block("A2", "3.0", "")
    dump = spamviz.load(write("foods.txt", text))
    read = dict(zip(dump.reviews["rating"].to_pylist(), dump.reviews["text"].to_pylist(), strict=True))
    assert (read[5], read[1], len(read)) == ("Good: very good", "Bad", 3)
    assert {"A1", "A2"} == set(dump.reviewer_ids.to_pylist())
