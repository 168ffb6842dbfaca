"""A result's tables as folders of Parquet parts, with the most suspicious first in name order."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.export import write_table
from spamviz.engine.partitioned import Each, PartitionedEngine, Parts
from spamviz.results.ordering import by_flagged_share, by_score, ranks
from spamviz.results.result import Result, Run
from spamviz.results.store import drafting, table_path

Tables = Mapping[str, Parts | pa.Table]


def in_order(engine: PartitionedEngine, tables: Tables) -> dict[str, Parts | pa.Table]:
    """Only narrow tables are sorted. `details` has the text, and stays where it is."""
    ordered = dict(tables)
    for name in ("reviewers", "reviews"):
        ordered[name] = engine.run(by_score, engine.ranged(tables[name], ranks))
    touched, others = engine.run(_touched, tables["products"])
    first = engine.run(by_flagged_share, engine.merged(touched))
    return ordered | {"products": Parts([*first.handles, *others.handles])}


def _touched(products: pa.Table) -> tuple[pa.Table, pa.Table]:
    flagged = pc.field("flagged_reviews") > 0
    return products.filter(flagged), products.filter(~flagged)


def write(
    engine: PartitionedEngine, tables: Tables, run: Run, names: Mapping[str, str], folder: Path
) -> None:
    """`names` are those that a site knows some campaigns by."""
    with drafting(folder, run) as draft:
        written = []
        for name, table in tables.items():
            path = table_path(draft, name, "parquet")
            if isinstance(table, pa.Table):
                _write_part(table, name, run, names, path)
                continue
            path.mkdir()
            files = [path / f"part-{number:05}.parquet" for number in range(len(table.handles))]
            written.append(engine.run(_write_part, table, name=name, run=run, names=names, path=Each(files)))
        for parts in written:
            engine.collect(parts)
        for unfinished in draft.rglob(".*.part"):  # a killed worker's
            unfinished.unlink(missing_ok=True)


def _write_part(table: pa.Table, name: str, run: Run, names: Mapping[str, str], path: Path) -> None:
    if path.parent.exists():  # or else the run has failed meanwhile, and its draft is gone
        write_table(Result({name: table}, run).renamed(names).tables[name], path)
