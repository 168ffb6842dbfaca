"""Write each located review's distance from its account's centre."""

import argparse
import sys

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.output import add_out, check_out
lazy from spamviz.dumps.export import write_table
lazy from spamviz.geo.places import places
lazy from spamviz.geo.radius import radius_table
lazy from spamviz.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_out(parser)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments.out, arguments)
    study = Study(open_dump(arguments))
    table = radius_table(study)
    write_table(table, arguments.out)
    written = f"Wrote {arguments.out}. Reviews with a radius: {len(table):,} of {len(study.dump):,}."
    print(written, *study.get(places).notes, sep="\n", file=sys.stderr)
