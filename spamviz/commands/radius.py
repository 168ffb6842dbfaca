"""Write each located review's distance from its account's centre."""

import argparse
import sys
from pathlib import Path

from spamviz.commands.files import add_files, open_dump


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv, .parquet or .xlsx")


def run(arguments: argparse.Namespace) -> None:
    from spamviz.dumps.export import format_of, write_table
    from spamviz.geo.places import places
    from spamviz.geo.radius import radius_table
    from spamviz.study import Study

    format_of(arguments.out)
    study = Study(open_dump(arguments))
    table = radius_table(study)
    write_table(table, arguments.out)
    for note in study.get(places).notes:
        print(note, file=sys.stderr)
    print(f"Wrote the radii of {len(table):,} of {len(study.dump):,} reviews to {arguments.out}.")
