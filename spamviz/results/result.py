"""The outcome of scoring a dump: four tables for people, and the evidence behind them."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import duckdb
lazy import pandas as pd
lazy import pyarrow.parquet as pq

from spamviz.engine.columns import with_columns

MAIN_TABLES = ("reviewers", "reviews", "products", "campaigns")

# Ids are text in every table. Lists and `reasons` are never null; a missing campaign is.
COLUMNS = {
    "reviewers": "reviewer score flagged flag_basis campaign reviews flagged_reviews reasons teaches",
    "reviews": "review_id reviewer product score flagged campaign rating date",
    "products": "product product_name brand reviews flagged_reviews flagged_share rating adjusted_rating",
    # `members` and `products` are lists of ids; `harm` is the stars that it moved, summed over products.
    "campaigns": "campaign kind aim score members products first_date last_date reasons "
    "member_count product_count reviews harm",
    # `reviews` again, in no order, then the text and every other column about a review.
    "details": "review_id reviewer product score flagged campaign rating date",
    # A row a finding. `subject` is reviewer, campaign or product, and `check` is ring, burst or copies,
    # or favour for what speaks for an account.
    "evidence": "subject id campaign check seen expected p_value sentence",
    # Pairs of accounts that met more often than chance explains; each pair once.
    "links": "source target campaign common expected p_value",
    # `reviewer`, then a column for each named part. A row adds up to the log-odds of the score.
    "parts": "reviewer",
}


@dataclass(frozen=True)
class Run:
    """How a result was made, and what it could not look at."""

    method: str
    settings: dict[str, Any]
    roles: list[str]
    fingerprint: str
    unchecked: dict[str, str] = field(default_factory=dict)  # check to the reason why it could not run
    notes: list[str] = field(default_factory=list)  # limits to show beside the result
    probability: bool = False  # whether labels made the score a probability
    names_only: bool = False
    generated: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each table is in memory, or a Parquet file or folder that is read only as far as a query needs."""

    tables: Mapping[str, pa.Table | Path]
    run: Run
    names: Mapping[str, str] = field(default_factory=dict)  # campaigns that go by another id than the stored

    def __repr__(self) -> str:
        return f"<Result of {self.run.method}: .reviewers, .reviews, .products, .campaigns>"

    def query(self, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> pd.DataFrame:
        """Run DuckDB SQL over the tables, by their names. Pass ids and other users' text as `values`."""
        with self._database.cursor() as cursor:
            for name, table in self.tables.items():
                if isinstance(table, pa.Table) and name in sql:
                    cursor.register(name, table)
            return cursor.sql(sql, params=values or None).to_arrow_table().to_pandas()

    def table(self, name: str) -> pa.Table:
        table = self.tables[name]
        if isinstance(table, pa.Table):
            return table
        return _renamed(pq.read_table(_files(table)), name, self.names)

    def renamed(self, names: Mapping[str, str]) -> Result:
        """The same result with other ids for some campaigns."""
        tables = {
            name: _renamed(table, name, names) if isinstance(table, pa.Table) else table
            for name, table in self.tables.items()
        }
        earlier = {stored: names.get(name, name) for stored, name in self.names.items()}
        return replace(self, tables=tables, names={**names, **earlier})

    @cached_property
    def reviewers(self) -> pd.DataFrame:
        return self.table("reviewers").to_pandas()

    @cached_property
    def reviews(self) -> pd.DataFrame:
        return self.table("reviews").to_pandas()

    @cached_property
    def products(self) -> pd.DataFrame:
        return self.table("products").to_pandas()

    @cached_property
    def campaigns(self) -> pd.DataFrame:
        return self.table("campaigns").to_pandas()

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        database = duckdb.connect(config={"autoinstall_known_extensions": False})
        files = {name: table for name, table in self.tables.items() if isinstance(table, Path)}
        if not files:
            return database
        database.execute("SET parquet_metadata_cache = true")
        database.execute(
            "CREATE TABLE names AS SELECT unnest(?::VARCHAR[]) AS stored, unnest(?::VARCHAR[]) AS name",
            [list(self.names), list(self.names.values())],
        )
        for name, path in files.items():
            database.read_parquet([glob.escape(file) for file in _files(path)]).create_view(f"stored_{name}")
            database.execute(f"CREATE VIEW {name} AS {self._view(name)}")
        return database

    def _view(self, name: str) -> str:
        if not self.names or "campaign" not in COLUMNS[name].split():
            return f"FROM stored_{name}"
        changes = "coalesce(names.name, campaign) AS campaign"
        if name == "evidence":
            changes += ", if(subject = 'campaign', coalesce(names.name, id), id) AS id"
        joined = f"stored_{name} own LEFT JOIN names ON campaign = names.stored"
        return f"SELECT own.* REPLACE ({changes}) FROM {joined}"


def _files(path: Path) -> list[str]:
    return [str(file) for file in (sorted(path.glob("*.parquet")) if path.is_dir() else [path])]


def _renamed(table: pa.Table, name: str, names: Mapping[str, str]) -> pa.Table:
    if not names or "campaign" not in COLUMNS[name].split():
        return table
    stored, new = (pa.array(list(side), table["campaign"].type) for side in (names, names.values()))
    campaign = pc.coalesce(new.take(pc.index_in(table["campaign"], stored)), table["campaign"])
    if name == "evidence":
        table = with_columns(
            table, id=pc.if_else(pc.equal(table["subject"], "campaign"), campaign, table["id"])
        )
    return with_columns(table, campaign=campaign)
