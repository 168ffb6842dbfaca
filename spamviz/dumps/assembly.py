"""Tables as they were read, put together into a Dump with its report."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz import progress
from spamviz.dumps import variants
from spamviz.dumps.cells import TEXT
from spamviz.dumps.choices import Choices, Question
from spamviz.dumps.cleaning import Cleaned, clean
from spamviz.dumps.containers.reading import Contents
from spamviz.dumps.copies import with_review_ids, without_copies
from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.dumps.file_products import Timeline, products_of
from spamviz.dumps.hashing import hash_column, hash_rows, hash_text, mixed
from spamviz.dumps.indexing import Indexed, indexed
from spamviz.dumps.layout import Layout, layout_of, named_columns
from spamviz.dumps.planning import Batch, check_usable, sorted_out
from spamviz.dumps.recognition import recognise_side
from spamviz.dumps.remarks import (
    readings_of,
    remarks_on_dump,
    remarks_on_rows,
    remarks_on_unread,
    unread_values,
)
from spamviz.dumps.report import Report, TableReport
from spamviz.dumps.roles import ROLES
from spamviz.dumps.sides import SIDE_ROLES, Ids, Key, find_key, joined, side_columns
from spamviz.errors import InputError

_HOLDS = {"product": "products", "reviewer": "reviewers", "review_id": "single reviews"}
TABLES = {"product": "products", "reviewer": "reviewers", "review_id": "reviews"}


@dataclass
class Account:
    """What is learnt along the way, for the report and the fingerprint."""

    tables: list[TableReport] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rejected: list[pa.Table] = field(default_factory=list)
    content: list[int] = field(default_factory=list)

    def add(self, batch: Batch, layout: Layout, holds: str, matched: int | None = None) -> None:
        files, rows = (
            [raw.name for raw in batch.files],
            batch.raw.table.num_rows + batch.raw.rejected.num_rows,
        )
        self.layouts.append(layout)
        self.tables.append(
            TableReport(
                files, holds, rows, dict(layout.columns), readings_of(layout), list(layout.kept), matched
            )
        )

    def traits(self, filled: set[str], has_accounts: bool) -> tuple[frozenset[str], str, bool, bool]:
        """A dump's `roles`, `fingerprint`, `names_only` and `generated`."""
        given = {role for layout in self.layouts for role in layout.columns} | {"product"}
        roles = frozenset((given & filled & set(ROLES)) - (set() if has_accounts else {"reviewer"}))
        names_only = any(
            layout.names_only for layout, table in zip(self.layouts, self.tables, strict=True)
            if table.holds == "reviews"
        )  # fmt: skip
        generated = any(layout.generated for layout in self.layouts)
        facts = (self.content, sorted(roles), names_only, generated)
        return roles, hashlib.sha256(repr(facts).encode()).hexdigest()[:24], names_only, generated


def assemble(contents: Contents, choices: Choices) -> Dump:
    progress.report("Recognising the columns")
    reviews, others = sorted_out(contents.tables, choices)
    account = Account()
    rows = _clean_rows([pair for batch in reviews for pair in layouts_of(batch, choices)], choices, account)
    account.rejected += [raw.rejected for raw in contents.tables if not raw.table.num_rows]
    rejected = pa.concat_tables(account.rejected)
    set_aside = Counter(rejected["reason"].to_pylist())
    check_mostly_read(reviews[0].raw.name, rows.num_rows, set_aside, rejected)

    progress.report("Indexing the reviews")
    read = rows.num_rows
    rows = without_copies(rows)
    sizes = variants.product_sizes(rows)
    listings = variants.listings_of(variants.shared_reviews(rows, sizes), sizes)
    rows = with_review_ids(variants.with_echoes(rows, listings))
    account.content.append(content_of(rows))
    tables = _with_sides(indexed(rows, listings), others, choices, account)

    traits = account.traits(filled_in(*tables), bool(tables.reviewers.num_rows))
    dump = Dump(tables.reviews, tables.reviewers, tables.products, *traits)
    notes = [*account.notes, *remarks_on_dump(dump), *remarks_on_unread(contents)]
    return replace(
        dump,
        report=Report(
            account.tables, len(dump), read - len(dump), dict(set_aside), notes, choices.keywords(), rejected
        ),
    )


def check_mostly_read(name: str, read: int, set_aside: Counter[str], examples: pa.Table) -> None:
    if set_aside.total() > read:
        reason, count = set_aside.most_common(1)[0]
        example = examples.filter(pc.equal(examples["reason"], reason))["row"][0].as_py()[:80]
        raise InputError(
            f"{name}: most rows can't be read as reviews. {count:,} have this fault: {reason}. "
            f"One is {example!r}. Export it again, or name the right columns with --column ROLE=NAME."
        )


def content_of(rows: pa.Table) -> int:
    """For the fingerprint. Like `side_content`, it is a sum modulo 2**64, which parts of a dump add up to."""
    keys = rows["row_key"].to_numpy()
    return int((mixed(keys, hash_column(rows["label"])) if "label" in rows.column_names else keys).sum())


def side_content(side: pa.Table, codes: np.ndarray) -> int:
    return int(mixed(hash_rows(side), codes.astype(np.uint64)).sum())


def filled_in(*tables: pa.Table) -> set[str]:
    """The columns that have any value."""
    return {name for table in tables for name in table.column_names if table[name].null_count < len(table)}


def layouts_of(batch: Batch, choices: Choices) -> Iterator[tuple[Batch, Layout]]:
    check_usable(batch)
    try:
        yield batch, layout_of(batch.raw, batch.found, choices)
    except Question as question:
        # Files that disagree with each other may each be clear on their own.
        if len(batch.files) == 1 or question.choice != "dates":
            raise
        alone = [Batch((raw,), raw, batch.found) for raw in batch.files]
        yield from [(one, layout_of(one.raw, one.found, choices)) for one in alone]


def _clean_rows(laid_out: Sequence[tuple[Batch, Layout]], choices: Choices, account: Account) -> pa.Table:
    progress.report("Cleaning the reviews")
    products = file_products(
        [pair for pair in laid_out if "product" not in pair[1].columns], choices, account
    )
    parts = []
    for batch, layout in laid_out:
        cleaned = _cleaned(batch, layout, products)
        parts.append(cleaned.rows)
        account.add(batch, layout, "reviews")
        account.rejected += [batch.raw.rejected, cleaned.rejected]
        account.notes += remarks_on_rows(batch, layout, unread_values(batch.raw.table, layout, cleaned))
    return pa.concat_tables(parts, promote_options="default")


def _cleaned(batch: Batch, layout: Layout, products: dict[str, str]) -> Cleaned:
    product = None
    if "product" not in layout.columns:
        product = pa.chunked_array(
            [pa.repeat(pa.scalar(products[raw.name], TEXT), len(raw.table)) for raw in batch.files]
        )
    return clean(batch.raw.table, layout, batch.raw.name, product)


def file_products(
    laid_out: Sequence[tuple[Batch, Layout]], choices: Choices, account: Account
) -> dict[str, str]:
    names = [raw.name for batch, _ in laid_out for raw in batch.files]
    timelines = dict.fromkeys(names, Timeline(np.empty(0), np.empty(0)))
    for batch, layout in laid_out if len(timelines) > 1 and not choices.files_are else ():
        rows = _cleaned(batch, layout, {name: name for name in names}).rows
        rows = (
            rows.select(["product_key", "date", "opinion_key"])
            .filter(rows["date"].is_valid())
            .sort_by("product_key")
        )
        keys, moments, opinions = (
            rows["product_key"].to_numpy(),
            rows["date"].cast(pa.int64()).to_numpy(),
            rows["opinion_key"].to_numpy(),
        )
        own = [raw.name for raw in batch.files]
        for name, key in zip(own, hash_text(pa.array(own, TEXT)), strict=True):
            span = slice(np.searchsorted(keys, key), np.searchsorted(keys, key, "right"))
            timelines[name] = Timeline(moments[span], opinions[span])
    products = products_of(timelines, choices.files_are) if timelines else {}
    count = len(set(products.values()))
    if len(products) == 1:
        account.notes.append(
            f'No column names the product, so {names[0]} is one product, "{products[names[0]]}".'
        )
    elif products:
        taken = "parts of one product" if count == 1 else f"{count:,} products, named after them"
        account.notes.append(
            f"No column names the product, so {len(products):,} files were taken as {taken}."
        )
    return products


def _with_sides(tables: Indexed, sides: Sequence[Batch], choices: Choices, account: Account) -> Indexed:
    if not sides:
        return tables
    progress.report("Joining the side files")
    known = {role: Ids(getattr(tables, TABLES[role])[role]) for role in side_keys(sides, account)}
    for batch in sides:
        if planned := plan_side(batch, known, choices, account):
            key, layout = planned
            side = side_columns(batch.raw.table, key, layout)
            if side.num_columns:
                account.content.append(side_content(side, np.arange(len(side))))
            tables = with_side(tables, side, key.role, layout)
    return tables


def side_keys(sides: Sequence[Batch], account: Account) -> list[str]:
    """The roles whose ids these side files may go by."""
    main = account.layouts[0].columns
    of_reviews = any(
        ("review_id" in batch.found.columns and "label" in batch.found.columns)
        or ("review_id" in main and main["review_id"] in batch.raw.table.column_names)
        for batch in sides
    )
    return ["product", "reviewer", *["review_id"] * of_reviews]


def plan_side(
    batch: Batch, known: Mapping[str, Ids], choices: Choices, account: Account
) -> tuple[Key, Layout] | None:
    """A side file's key, and how its other columns read. None if it is about something else."""
    raw, named = batch.raw, named_columns(batch.raw, choices.columns)
    if not (key := find_key(raw, known, account.layouts[0].columns, named)):
        account.notes.append(
            f"{raw.name} was not used: it holds no reviews, "
            "and none of its columns has the ids of these products or reviewers."
        )
        return None
    found = recognise_side(raw.table, key.column, SIDE_ROLES[key.role], named)
    inherited = choices.dates or account.layouts[0].date_orders.get("date")
    try:
        layout = layout_of(raw, found, choices)
    except Question:
        layout = layout_of(raw, found, replace(choices, dates=inherited))
    with_key = replace(layout, columns={key.role: key.column, **layout.columns})
    account.add(batch, with_key, _HOLDS[key.role], int((key.rows >= 0).sum()))
    account.notes += [f"{raw.name}: {note}" for note in found.notes()]
    return key, layout


def with_side(tables: Indexed, side: pa.Table, role: str, layout: Layout) -> Indexed:
    """`side` has a row for each id of this role."""
    if "device" in side.column_names and role == "reviewer":
        authors = tables.reviews["reviewer"].to_numpy()
        devices = side.select(["device"]).take(pa.array(authors, mask=authors == ANONYMOUS))
        tables, side = tables._replace(reviews=joined(tables.reviews, devices)), side.drop_columns("device")
    if role == "product" and (
        varying := [name for name in layout.columns if name in tables.reviews.column_names]
    ):
        values = side.select(varying).take(tables.reviews["product"])
        tables = tables._replace(reviews=joined(tables.reviews, values))
    return tables._replace(**{TABLES[role]: joined(getattr(tables, TABLES[role]), side)})
