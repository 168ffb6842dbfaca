"""Write each reviewer's spam indicators (Xu et al. 2013, section 3)."""

import argparse
import sys
from pathlib import Path

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.output import add_out, check_out
from spamviz.commands.settings import add_settings, settings_of
lazy from spamviz.dumps.export import write_table
lazy from spamviz.indicators.table import as_arrow, table_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_out(parser)
    parser.add_argument("--raw", action="store_true", help="don't scale the indicators to [0, 1]")
    parser.add_argument("--labels", type=Path, metavar="FILE", help="labels to choose the unigrams from")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments.out, arguments)
    settings = settings_of(arguments)
    dump = open_dump(arguments)
    table = table_for(dump, arguments.labels, settings)
    write_table(as_arrow(dump, table, arguments.raw), arguments.out)
    sizes = f"Indicators: {len(table.columns)}; reviewers: {dump.reviewer_count:,}."
    print(f"Wrote {arguments.out}. {sizes}", *table.notes, sep="\n", file=sys.stderr)
