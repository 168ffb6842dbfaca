"""One run on a cluster. It loads and writes in its own way; the steps between are those of `methods.auto`."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz import progress
from spamviz.cluster.excerpt import excerpt
from spamviz.cluster.loading import load_partitions, scattered
from spamviz.cluster.writing import Tables, in_order, write
from spamviz.dumps.choices import ANSWERS, Choices
from spamviz.dumps.containers.reading import read_sources
from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import Labels
from spamviz.dumps.report import Report
from spamviz.engine.dask_pool import connected
from spamviz.engine.partitioned import PartitionedEngine, Parts
from spamviz.errors import InputError
from spamviz.methods import auto
from spamviz.methods.catalogue import method_named
from spamviz.methods.method import Method
from spamviz.methods.scoring import auto_ranking, run_of, study_of
from spamviz.parameters import check_settings
from spamviz.results.flagging import at_level
from spamviz.results.result import Result
from spamviz.results.store import check_folder, open_result
from spamviz.study import Study
from spamviz.workspace.decisions import DecisionStore
lazy from spamviz.workspace.site_result import site_result
lazy from spamviz.workspace.verdict_labels import in_force


@dataclass(frozen=True)
class Job:
    source: Dump | list[Path]
    choices: Choices
    labels: Any
    settings: dict[str, Any]
    out: Path | None  # None: the tables come back into memory, which suits only a dump that was loaded there
    store: DecisionStore | None = None  # a site's decisions
    remembered: Mapping[str, Any] | None = None  # and its mapping of columns
    on_read: Callable[[Report], None] = field(default=lambda report: None)

    @staticmethod
    def of(source: Any, labels: Any, method: str, keywords: Mapping[str, Any], out: Path | None) -> Job:
        """`keywords` are the method's and those of `load`. All is checked that can be without a cluster."""
        if method_named(method) is not auto.METHOD:
            raise InputError(
                f"The method {method} can't run on a cluster: it needs the whole dump in one place. "
                "Use auto, which also learns from labels, or leave the cluster out."
            )
        reading = {name: keywords[name] for name in ("columns", *ANSWERS) if name in keywords}
        if isinstance(source, Dump):
            reading = {}
        else:
            source = _paths(source)
            if out is None:
                raise InputError(
                    "Files are scored into a folder that the workers can reach. Name it with out=."
                )
            if isinstance(labels, Labels):
                raise InputError("With files on a cluster, give the labels as a path or a DataFrame.")
        settings = {name: value for name, value in keywords.items() if name not in reading}
        if out:
            check_folder(out := out.resolve())
        return Job(
            source, Choices.of(**reading), labels, check_settings(settings, auto.METHOD.parameters), out
        )

    def run_at(self, address: str) -> Result:
        with connected(address) as pool:
            if not isinstance(self.source, Dump):
                pool.check_reach([path for path in self.source if path.exists()])
            if self.out:
                nearest = next(folder for folder in (self.out, *self.out.parents) if folder.exists())
                # A folder of the same name on a worker's own disk would swallow the results.
                with tempfile.NamedTemporaryFile(dir=nearest, prefix=".spamviz-") as token:
                    pool.check_reach([Path(token.name)], shown=self.out)
            return self.run_on(PartitionedEngine(pool))

    def run_on(self, engine: PartitionedEngine) -> Result:
        study = self._study(engine)
        scored: list[Tables] = []

        def outline_of(study: Study, method: Method) -> Result:
            scored[:] = [at_level(engine, auto_ranking(study), study.value(auto.FALSE_DISCOVERY))]
            telling = (
                engine.gather(engine.run(_telling, scored[0]["reviews"])) if self.store else pa.table({})
            )
            return Result({"campaigns": scored[0]["campaigns"], "reviews": telling}, run_of(study, method))

        if self.store:
            outline = site_result(study, auto.METHOD, self.store, outline_of)
        else:
            outline = outline_of(study, auto.METHOD)
        del study  # lets the workers drop what its steps hold
        progress.report("Writing the tables")
        tables = in_order(engine, scored.pop())
        if self.out:
            write(engine, tables, outline.run, outline.names, self.out)
            return open_result(self.out)
        gathered = {
            name: engine.gather(one) if isinstance(one, Parts) else one for name, one in tables.items()
        }
        return Result(gathered, outline.run).renamed(outline.names)

    def _study(self, engine: PartitionedEngine) -> Study:
        if isinstance(self.source, Dump):
            study, _ = study_of(self.source, self.labels, auto.METHOD.name, self.settings)
            keyed = scattered(engine, self.source)
        else:
            label_tables = () if self.labels is None else read_sources([self.labels]).tables
            whole, report = load_partitions(engine, self.source, self.choices, self.remembered)
            self.on_read(report)
            dump, keyed = excerpt(whole, report, label_tables, self._decided())
            study, _ = study_of(dump, self.labels, auto.METHOD.name, self.settings)
        study.memory.recall(study.key(auto.keyed_dump), lambda: keyed)
        return study

    def _decided(self) -> list[pa.ChunkedArray]:
        return [in_force(self.store)["id"]] if self.store else []


def _paths(source: Any) -> list[Path]:
    given = source if type(source) in (list, tuple) else [source]
    if not given or not all(isinstance(one, str | os.PathLike) for one in given):
        raise InputError("A cluster takes a path, a list of paths, or a dump that spamviz.load has read.")
    if urls := [one for one in given if "://" in str(one)]:
        raise InputError(f"{urls[0]} is no path. Mount the storage on this machine and on the workers.")
    return [Path(one).expanduser().absolute() for one in given]


def _telling(reviews: pa.Table) -> pa.Table:
    """What a site's record asks of the reviews: the flagged ones, and the last date."""
    latest = pc.index(reviews["date"], pc.max(reviews["date"])).as_py()
    return reviews.filter(reviews["flagged"].to_numpy() | (np.arange(len(reviews)) == latest))
