"""How files were read, and what became of every row."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import pyarrow as pa

from spamviz.dumps.containers.raw import REJECTED


@dataclass(frozen=True)
class TableReport:
    """One file, or several with the same columns."""

    files: list[str]
    holds: str  # "reviews", or what a side file tells of: "products", "reviewers" or "single reviews"
    rows: int
    columns: Mapping[str, str]  # role to column
    readings: Mapping[str, str]  # role to how its values were taken, such as "day first"
    kept: list[str]  # columns with no role
    matched: int | None = None  # the rows of a side file that the dump has a use for

    @property
    def title(self) -> str:
        return self.files[0] if len(self.files) == 1 else f"{self.files[0]} and {len(self.files) - 1:,} more"


@dataclass(frozen=True)
class Report:
    """Each row of a review file is kept, merged with a copy of itself, or set aside."""

    tables: list[TableReport]
    kept: int
    merged: int
    set_aside: Mapping[str, int]  # reason to rows
    notes: list[str]
    choices: Mapping[str, Any] = field(default_factory=dict)  # the user's answers, as keywords of `load`
    rejected: pa.Table = field(
        default_factory=REJECTED.empty_table, compare=False
    )  # file, reason, row; not stored

    @property
    def rows(self) -> int:
        return self.kept + self.merged + sum(self.set_aside.values())

    @property
    def fake_label(self) -> str | None:
        """The user's answer, which holds for a labels file too."""
        return self.choices.get("fake_label")

    @property
    def columns(self) -> dict[str, str]:
        """Each role's column, in the first table that has the role."""
        found: dict[str, str] = {}
        for table in self.tables:
            found |= {role: name for role, name in table.columns.items() if role not in found}
        return found

    def to_json(self) -> str:
        record: dict[str, Any] = {one.name: getattr(self, one.name) for one in fields(self) if one.compare}
        return json.dumps(record | {"tables": [asdict(table) for table in self.tables]})

    @staticmethod
    def from_json(text: str) -> Report:
        record = json.loads(text)
        known = {one.name: record[one.name] for one in fields(Report) if one.name in record}
        known["tables"] = [TableReport(**table) for table in record["tables"]]
        return Report(**known)
