"""A dump kept as Parquet, with its labels and its latest results."""

import hashlib
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import Labels
from spamviz.dumps.report import Report
from spamviz.errors import InputError
from spamviz.results.result import Result
from spamviz.workspace import files
lazy from spamviz.results.store import open_result, save

TABLES = ("reviews", "reviewers", "products")
KEPT_RESULTS = 2  # a tab may still be reading the one before the latest


@dataclass(frozen=True)
class StoredDump:
    folder: Path
    title: str
    added: datetime
    reviews: int
    fingerprint: str
    labelled: bool
    generated: bool

    @classmethod
    def at(cls, folder: Path) -> StoredDump:
        record = files.read_record(folder / "dump.json")
        added = datetime.fromisoformat(record["added"])
        facts = {name: record[name] for name in ("title", "reviews", "fingerprint", "labelled", "generated")}
        return cls(folder, added=added, **facts)

    @classmethod
    def write(cls, parent: Path, dump: Dump, labels: Labels | None, title: str) -> StoredDump:
        """Store it, or if the same dump and labels are there already, make them the newest."""
        folder = parent / _digest(dump.fingerprint, labels and labels.version)
        if folder.exists():
            cls.at(folder).make_current()
            return cls.at(folder)
        with files.new_folder(folder) as draft:
            for name in TABLES:
                pq.write_table(getattr(dump, name), draft / f"{name}.parquet", compression="lz4")
            if labels:
                pq.write_table(pa.table({"label": labels.reviewers}), draft / "reviewer_labels.parquet")
                pq.write_table(pa.table({"label": labels.reviews}), draft / "review_labels.parquet")
            record = {
                "title": title,
                "added": datetime.now(UTC).isoformat(),
                "reviews": len(dump),
                "labelled": labels is not None,
                "roles": sorted(dump.roles),
                "fingerprint": dump.fingerprint,
                "names_only": dump.names_only,
                "generated": dump.generated,
                "report": dump.report and dump.report.to_json(),
            }
            files.write_record(draft / "dump.json", record)
        return cls.at(folder)

    @property
    def id(self) -> str:
        return self.folder.name

    def open(self) -> Dump:
        record = files.read_record(self.folder / "dump.json")
        report = None
        if record["report"]:
            report = Report.from_json(record["report"])
        return Dump(
            **{name: self._table(name) for name in TABLES},
            roles=frozenset(record["roles"]),
            fingerprint=self.fingerprint,
            names_only=record["names_only"],
            generated=record["generated"],
            report=report,
        )

    def labels(self) -> Labels | None:
        if not self.labelled:
            return None
        return Labels(
            *(self._table(f"{of}_labels")["label"].to_numpy().copy() for of in ("reviewer", "review"))
        )

    def make_current(self) -> None:
        record = files.read_record(self.folder / "dump.json")
        files.write_record(self.folder / "dump.json", record | {"added": datetime.now(UTC).isoformat()})

    def delete(self) -> None:
        files.remove_folder(self.folder)

    def result(self, inputs: Hashable = None) -> Result | None:
        """The result that this code made from these inputs, or with none given, the latest that it made."""
        wanted = _result_name(inputs) if inputs else _code_version()
        for folder in self._results():
            if folder.name.startswith(wanted):
                # A result can always be made again, so one that is damaged is as good as none.
                with suppress(InputError, OSError):
                    return open_result(folder)
        return None

    def keep_result(self, inputs: Hashable, result: Result) -> None:
        with files.new_folder(self.folder / "results" / _result_name(inputs)) as draft:
            save(result, draft)
        for old in self._results()[KEPT_RESULTS:]:
            files.remove_folder(old)

    def _results(self) -> list[Path]:
        return sorted(files.folders_in(self.folder / "results"), key=lambda path: -path.stat().st_mtime_ns)

    def _table(self, name: str) -> pa.Table:
        path = self.folder / f"{name}.parquet"
        try:
            with pq.ParquetFile(path) as file:
                return file.read().combine_chunks()
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(
                f"The stored dump {self.title!r} can't be read ({path.name} is damaged or missing). "
                "Remove it on the Sites page and upload it again. Decisions are not affected."
            ) from error


def _result_name(inputs: Hashable) -> str:
    return f"{_code_version()}-{_digest(inputs)}"


@cache
def _code_version() -> str:
    """Changes with the source, so that no result outlives the code that made it."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _digest(*inputs: Hashable) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
