import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spamviz.cli import main
from spamviz.dumps.export import write_table
from spamviz.workspace.decisions import Decision, DecisionStore
from spamviz.workspace.exchange import exported, import_decisions, read_decisions
from spamviz.workspace.sites import Workspace

AWKWARD = [
    "-abc",
    "=1+1",
    "'quoted",
    "'=both",
    "''-twice",
    "+1",
    "@me",
    "007",
    "1e5",
    "NA",
    "null",
    "张三",
    'a,"b"',
]
HEADER = "kind,id,verdict,reason,moderator,time\n"


@pytest.fixture
def command(tmp_path, capsys):
    def run(*arguments, site="shop"):
        code = main(["decisions", *map(str, arguments), "--site", site, "--workspace", str(tmp_path / "w")])
        printed = capsys.readouterr()
        return code, printed.err if code else printed.out

    return run


@pytest.fixture
def imported(tmp_path, command):
    def run(text):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return command("import", tmp_path / "in.csv")

    return run


def store_of(tmp_path, site="shop"):
    return DecisionStore(Workspace(tmp_path / "w").site(site, create=True).decisions_file)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_decisions_exported_and_imported_again_are_the_same(tmp_path, command, suffix):
    first = store_of(tmp_path)
    first.record([Decision("reviewer", id, "fake", "=SUM(A1)", "two\nlines") for id in AWKWARD], "-Ana")
    first.record([Decision(kind, "-abc", "unsure") for kind in ("review", "campaign", "product")], "Ben")
    file = tmp_path / f"out.{suffix}"
    assert command("export", "--out", file)[0] == command("import", file, site="new")[0] == 0
    assert exported(store_of(tmp_path, "new")).equals(exported(first))
    assert "Imported 0 decisions. Already in place: 16." in command("import", file)[1]


texts = st.text(st.sampled_from("-='+@\",;\t\n a0é"), max_size=6)


@settings(max_examples=25)
@given(st.dictionaries(texts.filter(str.strip), texts, min_size=1, max_size=5))
@example({" a": " ", "a": "", "a ": "\n"})
def test_any_id_and_reason_survive_csv(tmp_path_factory, reasons):
    first, second, file = DecisionStore(), DecisionStore(), tmp_path_factory.mktemp("any") / "d.csv"
    first.record([Decision("reviewer", id, "genuine", reason) for id, reason in reasons.items()], "Ana")
    write_table(exported(first), file)
    import_decisions(second, read_decisions(file, file.name), "Ben")
    assert exported(second).to_pylist() == exported(first).to_pylist()


def test_an_export_with_no_decisions_can_be_imported(tmp_path, command):
    store_of(tmp_path)
    command("export", "--out", tmp_path / "none.csv")
    assert command("import", tmp_path / "none.csv") == (0, "Imported 0 decisions.\n")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("user,b,fake,,,", "the kind is 'user'"),
        ("reviewer,,fake,,,", "the id is empty"),
        ("reviewer,b,spam,,,", "the verdict is 'spam'"),
        ("reviewer,b,fake,,,last week", "last week"),
        ("reviewer,b,fake,,,2090-01-01", "in the future"),
        ("reviewer,1.23457E+15,fake,,,", "a spreadsheet has rounded"),
        ("reviewer,a,genuine,,,", "fake in row 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(tmp_path, imported, row, cause):
    code, said = imported(f"{HEADER}reviewer,a,fake,,,\n{row}\nreviewer,c,fake,,,\n")
    assert code == 2
    assert "in.csv, row 3" in said
    assert cause in said
    assert Workspace(tmp_path / "w").find("shop") is None


def test_a_missing_column_is_named(imported):
    code, said = imported("kind,id,label\nreviewer,a,1\n")
    assert code == 2
    assert "no column verdict" in said


def test_a_file_typed_by_hand_is_read(tmp_path, imported):
    assert imported("\ufeffVerdict;ID ;Kind\r\nFAKE ;007;Reviewer\r\n;;\r\n\r\ngenuine;8;review\r\n")[0] == 0
    rows = store_of(tmp_path).current().select(["kind", "id", "verdict"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [("reviewer", "007", "fake"), ("review", "8", "genuine")]


@pytest.mark.parametrize(
    "time", ["2024-03-25T14:05:00Z", "2024-03-25 16:05:00+02:00", "25/03/2024 14:05", "3/25/2024 2:05 PM"]
)
def test_times_are_read_as_spreadsheets_write_them(tmp_path, imported, time):
    assert imported(f"{HEADER}reviewer,a,fake,,,{time}\n")[0] == 0
    assert store_of(tmp_path).current()["time"].to_pylist() == ["2024-03-25T14:05:00Z"]


def test_a_time_that_could_be_day_or_month_first_is_not_guessed(imported):
    code, said = imported(f"{HEADER}reviewer,a,fake,,,03/04/2024 10:00\n")
    assert code == 2
    assert "03/04/2024" in said


def test_an_old_file_does_not_replace_a_later_decision(tmp_path, imported):
    store_of(tmp_path).record([Decision("reviewer", "a", "genuine", "Appeal upheld")], "Ana")
    said = imported(f"{HEADER}reviewer,a,fake,,,2024-01-01\nreviewer,b,fake,,,2024-01-01\n")[1]
    assert "a later decision on the case: 1" in said
    assert store_of(tmp_path).current()["verdict"].to_pylist() == ["genuine", "fake"]


def test_of_two_timed_rows_on_one_case_the_later_stands(tmp_path, imported):
    imported(f"{HEADER}reviewer,a,genuine,,,2024-02-01\nreviewer,a,fake,,,2024-01-01\n")
    assert store_of(tmp_path).current()["verdict"].to_pylist() == ["genuine"]


def test_exporting_an_unknown_site_is_an_error_and_writes_nothing(tmp_path, command):
    assert command("export", "--out", tmp_path / "out.csv", site="typo")[0] == 2
    assert not (tmp_path / "out.csv").exists()
