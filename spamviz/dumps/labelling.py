"""Labels from a file, a DataFrame or a dump's own column."""

from typing import Any

import numpy as np
import pyarrow as pa

from spamviz.dumps.assembly import assemble
from spamviz.dumps.choices import Choices, Question
from spamviz.dumps.containers.raw import RawTable, raw_table
from spamviz.dumps.containers.reading import Contents, read_sources
from spamviz.dumps.dump import Dump
from spamviz.dumps.label_words import as_labels, meanings_of, strange_labels
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.dumps.layout import named_columns
from spamviz.dumps.sides import Ids, ids_in
from spamviz.dumps.vocabulary import STRONG, rank
from spamviz.errors import InputError

SHAPE = 'A labels file has a column "label" (1 is fake, 0 is genuine) and either "reviewer" or "review_id".'


def read_labels(dump: Dump, source: Any, fake_label: str | int | None = None) -> Labels:
    """The labels in a file or DataFrame, for the reviewers or reviews that the dump has.

    Where it has both ids, labels belong to reviews. An id that is given both labels gets neither.
    """
    if isinstance(source, Labels):
        return source
    earlier = dump.report.fake_label if dump.report else None
    fake_label = Choices.of(fake_label=fake_label).fake_label or earlier
    tables = [raw for raw in read_sources([source]).tables if raw.table.num_rows]
    if not tables:
        raise InputError(f"The labels file has no rows. {SHAPE}")
    tables = [as_labels_file(raw, dump, fake_label) if is_the_dump(raw, dump) else raw for raw in tables]
    known = {
        "reviewer": np.zeros((2, dump.reviewer_count), bool),
        "review_id": np.zeros((2, len(dump)), bool),
    }
    labelled = [(raw, name) for raw in tables if (name := column_for(raw, "label", dump))]
    if not labelled:
        raise InputError(f"{tables[0].name} has no label column. {SHAPE}")
    for raw, name in labelled:
        if raw.rejected.num_rows and raw.table.num_columns < 4:
            row = raw.rejected["row"][0].as_py()[:80]
            raise InputError(f"{raw.name}: the row {row!r} can't be read. {SHAPE}")
        if strange := strange_labels(raw.table[name]):
            raise InputError(
                f'{raw.name}: {strange[0][:40]!r} in "{name}" is no label. '
                "Use 1 and 0, Y and N, or fake and genuine."
            )
        labels = as_labels(raw.table[name], meanings_of(raw.table[name], name, raw.name, fake_label))
        role, places = _matched(raw, dump)
        given = labels.fill_null(UNKNOWN).to_numpy()
        for label in (GENUINE, FAKE):
            known[role][label, places[(places >= 0) & (given == label)]] = True
    settled = [
        np.where(seen[FAKE] == seen[GENUINE], UNKNOWN, seen[FAKE]).astype(np.int8) for seen in known.values()
    ]
    return Labels(*settled)


def own_labels(dump: Dump) -> Labels | None:
    """The labels that came inside the dump's own files. They serve evaluation and charts, never a score."""
    if "label" not in dump.roles:
        return None
    return Labels(_labels_in(dump.reviewers), _labels_in(dump.reviews))


def _labels_in(table: pa.Table) -> np.ndarray:
    if "label" not in table.column_names:
        return np.full(table.num_rows, UNKNOWN, np.int8)
    return table["label"].fill_null(UNKNOWN).to_numpy().astype(np.int8)


def column_for(raw: RawTable, role: str, dump: Dump) -> str | None:
    """The column named for this role, or the one that had it in the dump's files, or the best named."""
    for name in (role, dump.report and dump.report.columns.get(role)):
        if name and (found := named_columns(raw, {role: name}).get(role)):
            return found
    ranks = {name: rank(name, role, (*STRONG, "weak")) for name in raw.table.column_names}
    return min(((place, name) for name, place in ranks.items() if place is not None), default=(0, None))[1]


def is_the_dump(raw: RawTable, dump: Dump) -> bool:
    """Whether this is laid out as the dump's own labelled review file, whose rows have no id."""
    own = dump.report.tables[0].columns if dump.report else {}
    alike = "label" in own and len(own) > 2 and set(own.values()) <= set(raw.table.column_names)
    return alike and not column_for(raw, "review_id", dump)


def as_labels_file(raw: RawTable, dump: Dump, fake_label: str | None) -> RawTable:
    """A review file as a labels file: each row has the id that loading gives it."""
    assert dump.report
    choices = {**dump.report.choices, "columns": dump.report.tables[0].columns, "fake_label": fake_label}
    reviews = assemble(Contents((raw,)), Choices.of(**choices)).reviews
    verdicts = pa.chunked_array([["genuine", "fake"]]).take(reviews["label"])
    return raw_table(raw.name, [("review_id", reviews["review_id"]), ("label", verdicts)])


def _matched(raw: RawTable, dump: Dump) -> tuple[str, np.ndarray]:
    """Whether the labels are of reviews or of reviewers, and where each row's id stands in the dump."""
    ids = {"review_id": dump.reviews["review_id"], "reviewer": dump.reviewers["reviewer"]}
    keys = {role: name for role in ids if (name := column_for(raw, role, dump))}
    if not keys:
        raise InputError(f"{raw.name} has no column of reviewers or of review ids. {SHAPE}")
    if "review_id" in keys and rank(keys["review_id"], "review_id") is None:  # a bare "id" may be either
        keys = {"reviewer": keys["reviewer"]} if "reviewer" in keys else dict.fromkeys(ids, keys["review_id"])
    found = {role: Ids(ids[role]).places_of(ids_in(raw, name)) for role, name in keys.items()}
    matching = [role for role, places in found.items() if (places >= 0).any()]
    if len(matching) == 2 and len(set(keys.values())) == 1:
        raise Question(
            f'{raw.name}: "{keys["reviewer"]}" could name reviews or reviewers.',
            'Call it "review_id" or "reviewer".',
        )
    if matching:
        return matching[0], found[matching[0]]
    role, name = next(iter(keys.items()))
    ours = f", and the dump's are like {ids[role][0].as_py()[:40]!r}" if len(ids[role]) else ""
    theirs = str(ids_in(raw, name)[0].as_py())[:40]
    raise InputError(
        f'{raw.name}: no id in "{name}" matches the dump. They are like {theirs!r}{ours}. '
        "Give the labels of this dump."
    )
