"""Which tables hold reviews and which are side files, with each one's columns recognised."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from spamviz.dumps.cells import as_text
from spamviz.dumps.choices import Choices, Question
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.layout import named_columns
from spamviz.dumps.recognition import Recognition, possible_keys, recognise
from spamviz.dumps.vocabulary import CORE_ROLES, rank
from spamviz.errors import InputError


@dataclass(frozen=True)
class Batch:
    """Files with the same columns. They are read as one, so that one file's dates can settle another's."""

    files: tuple[RawTable, ...]
    raw: RawTable
    found: Recognition

    @staticmethod
    def of(files: Sequence[RawTable], choices: Choices) -> Batch:
        raw = files[0]
        if len(files) > 1:
            tables = [file.table.select(raw.table.column_names) for file in files]
            if len({table.schema for table in tables}) > 1:
                tables = [
                    pa.table([as_text(column) for column in table.columns], table.column_names)
                    for table in tables
                ]
            raw = replace(
                raw,
                name=f"{raw.name} and {len(files) - 1:,} more",
                table=pa.concat_tables(tables),
                rejected=pa.concat_tables([file.rejected for file in files]),
                optional=all(file.optional for file in files),
            )
        return Batch(tuple(files), raw, recognise(raw.table, named_columns(raw, choices.columns), raw.header))

    @property
    def roles(self) -> set[str]:
        return set(self.found.columns) & set(CORE_ROLES)

    @property
    def named_roles(self) -> set[str]:
        """The core roles that a plain name or the user gave."""
        weak = {
            role
            for role, name in self.found.columns.items()
            if rank(name, role, ("weak",)) is not None and rank(name, role) is None
        }
        return self.roles - self.found.guessed - weak

    @property
    def merit(self) -> tuple[int, int, int]:
        return len(self.named_roles) + self.surely_reviews, len(self.roles), self.raw.table.num_rows

    @property
    def surely_reviews(self) -> bool:
        """A business has a rating, and a labels file may name both ends, but neither has all this."""
        named = self.named_roles
        if "label" in self.found.columns and not named & {"rating", "date", "text"}:
            return False
        keys = [self.found.samples[self.found.columns[role]] for role in named & {"reviewer", "product"}]
        if len(keys) == 1 and "text" not in named and keys[0].variety > 0.95:
            return False  # one row for each product or account: a catalogue, whatever else it has
        return (
            {"reviewer", "product"} <= named
            or ({"rating", "date"} <= named and len(named) > 2)
            or ("text" in named and bool(named & {"rating", "date"}))
        )


def sorted_out(tables: Sequence[RawTable], choices: Choices) -> tuple[list[Batch], list[Batch]]:
    """The batches of reviews, best first, and the others."""
    filled = [raw for raw in tables if raw.table.num_rows]
    if not filled:
        raise InputError(_nothing_in(tables))
    _check_named(filled, choices)
    alike = defaultdict(list)
    for raw in sorted(filled, key=lambda raw: raw.name):
        alike[frozenset(raw.table.column_names), raw.header].append(raw)
    batches = sorted(
        (Batch.of(files, choices) for files in alike.values()), key=lambda batch: batch.merit, reverse=True
    )
    # A review file with no header must not lose its place to a side file that has one.
    if not batches[0].surely_reviews:
        batches.sort(key=lambda batch: batch.raw.header or batch.raw.table.num_columns < 3)
    main = batches[0]
    empty = [raw for raw in tables if not raw.table.num_rows and not raw.optional]
    if empty and not main.surely_reviews:
        raise InputError(_nothing_in(empty))
    check_usable(main)
    reviews = [
        batch
        for batch in batches
        if batch is main
        or batch.surely_reviews
        or (len(batch.roles) > 1 and batch.named_roles >= main.named_roles)
    ]
    return reviews, [batch for batch in batches if not any(batch is one for one in reviews)]


def check_usable(batch: Batch) -> None:
    """Ask, unless the columns that were found make reviews and leave no doubt about who wrote on what."""
    found, raw = batch.found, batch.raw
    missing = [role for role in ("reviewer", "product") if found.is_open(role)]
    for role, name in found.passed_over.items():
        example = found.samples[name].values[0][:40]
        if role in found.closed:
            raise Question(
                f'{raw.name}: "{name}" holds no {role}s (it has {example!r}).', "Name another column."
            )
        if role in missing:
            raise Question(
                f'{raw.name}: a spreadsheet has rounded the ids in "{name}" ({example}), so different '
                f"{role}s would look like one.",
                f"Use the export as it was downloaded, or name another column with --column {role}=NAME.",
            )
    keys = possible_keys(found)
    if not raw.header and raw.table.num_columns > 1 and missing and (len(missing) == 2 or keys):
        which = " and which the ".join(missing)
        raise Question(
            f"{raw.name} has no header, so nothing says which column is the {which}.",
            "Give their positions, such as --column reviewer=1 --column product=2.",
        )
    named = batch.roles - found.guessed
    if not (named & {"rating", "text"} or (len(batch.roles) >= 2 and (named or "rating" in batch.roles))):
        raise Question(
            f"{raw.name} has no usable columns: reviews need a reviewer and a product, or a rating or a "
            f"text. Its columns are {_listed(raw.table.column_names)}.",
            "If it holds reviews, name them with --column ROLE=NAME, such as --column reviewer=NAME.",
        )
    if len(missing) == 2 and len(keys) > 1:
        raise Question(
            f"{raw.name}: the reviewer and the product have no known name. Look among {_listed(keys)}.",
            "Name them with --column reviewer=NAME --column product=NAME (no NAME if there is none).",
        )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name[:30]}"' for name in names[:20]) + (", ..." if len(names) > 20 else "")


def _nothing_in(tables: Sequence[RawTable]) -> str:
    if not tables:
        return "These files hold no table, and so no reviews. Give CSV, JSON, XLSX, Parquet or SQLite files."
    raw = tables[0]
    why = "there are no rows under its header" if raw.table.num_columns else "there are no records in it"
    if raw.rejected.num_rows:
        why = f"all {raw.rejected.num_rows:,} rows were set aside ({raw.rejected['reason'][0]})"
    return f"{raw.name} has no reviews: {why}. Export it again."


def _check_named(tables: Sequence[RawTable], choices: Choices) -> None:
    matched = {role for raw in tables for role in named_columns(raw, choices.columns)}
    for role, name in choices.columns.items():
        if role not in matched:
            names = _listed(tables[0].table.column_names)
            raise Question(f'There is no column "{name}" for the {role}. {tables[0].name} has {names}.')
    if (name := choices.columns.get("reviewer", "")) and name == choices.columns.get("product"):
        raise Question(f'"{name}" can\'t be both the reviewer and the product.')
