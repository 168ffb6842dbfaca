"""Find campaigns, and score every account, review and product."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from spamviz.commands.files import add_files, open_dump, reading_options, tell
from spamviz.commands.settings import add_settings, settings_of
from spamviz.errors import InputError
from spamviz.wording import counted
lazy from spamviz import progress
lazy from spamviz.cluster.job import Job
lazy from spamviz.dumps.room import check_room
lazy from spamviz.methods.catalogue import method_named
lazy from spamviz.methods.scoring import result_of, study_of
lazy from spamviz.parameters import check_settings
lazy from spamviz.results.overview import CHECKS, totals, worst_campaigns
lazy from spamviz.results.result import Result
lazy from spamviz.results.store import check_folder, save
lazy from spamviz.workspace.decisions import DecisionStore
lazy from spamviz.workspace.site_result import site_result
lazy from spamviz.workspace.sites import Workspace

_WORST = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="the folder for the four tables"
    )
    parser.add_argument(
        "--labels", metavar="FILE", help="known fake (1) and genuine (0) reviewers or reviews"
    )
    parser.add_argument(
        "--method", default="auto", metavar="NAME", help="default: auto, which needs no labels"
    )
    add_settings(parser)
    parser.add_argument(
        "--format",
        choices=("csv", "parquet", "xlsx"),
        type=str.lower,
        help="default: csv; a cluster writes parquet",
    )
    parser.add_argument("--site", metavar="NAME", help="apply this site's decisions")
    parser.add_argument("--workspace", metavar="DIR", help="the workspace that holds the site")
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="run on the Dask scheduler at this address, such as tcp://host:8786",
    )


def run(arguments: argparse.Namespace) -> None:
    result = _here(arguments) if arguments.cluster is None else _on_cluster(arguments)
    print(summary(result))
    print(f"The tables are in {arguments.out}. To explore them: spamviz app {arguments.out}")


def _here(arguments: argparse.Namespace) -> Result:
    settings = check_settings(settings_of(arguments), method_named(arguments.method).parameters)
    check_folder(arguments.out)
    check_room([Path(file) for file in arguments.files])
    if arguments.site:
        store, _ = _site(arguments)
    work = study_of(open_dump(arguments), arguments.labels, arguments.method, settings)
    result = site_result(*work, store) if arguments.site else result_of(*work)
    del work  # its steps hold memory that writing can use
    progress.report("Writing the tables")
    save(result, arguments.out, arguments.format or "csv")
    return result


def _on_cluster(arguments: argparse.Namespace) -> Result:
    if arguments.format not in (None, "parquet"):
        raise InputError(
            f"A cluster writes its tables as Parquet parts, not {arguments.format}. Leave --format out."
        )
    keywords = reading_options(arguments) | settings_of(arguments)
    job = Job.of(arguments.files, arguments.labels, arguments.method, keywords, arguments.out)
    store, mapping = _site(arguments) if arguments.site else (None, None)
    return replace(job, store=store, remembered=mapping, on_read=tell).run_at(arguments.cluster)


def _site(arguments: argparse.Namespace) -> tuple[DecisionStore, Mapping[str, Any]]:
    site = Workspace(arguments.workspace).site(arguments.site)
    return DecisionStore(site.decisions_file), site.mapping()


def summary(result: Result) -> str:
    found, run = totals(result), result.run
    lines = ["This is generated data."] if run.generated else []
    if len(run.unchecked) < len(CHECKS):
        lines.append(f"Found {counted(found.campaigns, 'campaign')}.")
    lines.append(
        f"Flagged {found.flagged_accounts:,} of {counted(found.accounts, 'account')} and "
        f"{found.flagged_reviews:,} of {counted(found.reviews, 'review')}, "
        f"on {found.touched_products:,} of {counted(found.products, 'product')}."
    )
    lines += [
        f"  {one.campaign} ({one.kind}): {one.reasons}"
        for one in worst_campaigns(result, _WORST).itertuples()
    ]
    lines += [
        f"Not checked: {CHECKS[check].lower()}, because {reason}." for check, reason in run.unchecked.items()
    ]
    if run.names_only:
        lines.append("Accounts are known by display name only, so one account may be several people.")
    # Product names come from the dump, and must not steer the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in [*lines, *run.notes])
