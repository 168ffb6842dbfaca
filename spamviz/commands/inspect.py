"""Show how the files are read: their columns, their size, and what was set aside."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from spamviz.commands.files import add_files, open_dump, printable
lazy from spamviz.dumps.export import format_of, write_table
lazy from spamviz.dumps.report import Report
lazy from spamviz.dumps.summary import summary_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--set-aside", metavar="FILE", help="write the rows that were set aside, with their reasons"
    )
    parser.add_argument("--site", metavar="NAME", help="use the mapping that this site remembers")
    parser.add_argument("--workspace", metavar="DIR", help="where the site is kept")


def run(arguments: argparse.Namespace) -> None:
    if arguments.set_aside:
        format_of(arguments.set_aside)
    dump = open_dump(arguments, quiet=True)
    assert dump.report
    if arguments.set_aside:
        write_table(dump.report.rejected, arguments.set_aside)
    summary = summary_of(dump)
    if arguments.json:
        print(json.dumps(summary, indent=2))
    else:
        print("\n".join(map(printable, _lines(summary, dump.report))))


def _lines(summary: dict[str, Any], report: Report) -> Iterator[str]:
    for table in report.tables:
        used = "" if table.matched is None else f", {table.matched:,} of them used"
        yield f"{table.title}: {table.rows:,} rows about {table.holds}{used}".replace(
            "about reviews", "of reviews"
        )
        for role, name in table.columns.items():
            reading = f"  ({table.readings[role]})" if role in table.readings else ""
            yield f"  {role:<14}{name}{reading}"
        if table.kept:
            yield f"  {'(no role)':<14}{', '.join(table.kept)}"
        yield ""
    yield f"{'Reviews':<16}{summary['reviews']:,}" + (" (generated)" if summary["generated"] else "")
    yield f"{'  anonymous':<16}{summary['anonymous']:,}"
    yield f"{'Reviewers':<16}{summary['reviewers']:,}"
    yield f"{'Products':<16}{summary['products']:,}"
    if summary["mean_rating"] is not None:
        yield f"{'Mean rating':<16}{summary['mean_rating']:.2f}"
    if summary["first_date"]:
        yield f"{'Dates':<16}{summary['first_date']} to {summary['last_date']}"
    yield f"{'Copies merged':<16}{report.merged:,}"
    yield f"{'Set aside':<16}{sum(report.set_aside.values()):,}"
    for reason, count in report.set_aside.items():
        yield f"  {count:<14,}{reason}"
    if report.notes:
        yield ""
        yield from report.notes
