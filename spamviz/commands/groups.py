"""List the maximal groups of accounts that reviewed the same products."""

import argparse
import sys

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.output import add_out, check_out
from spamviz.commands.settings import add_settings, settings_of
lazy from spamviz.collusion.groups import group_table, groups
lazy from spamviz.dumps.export import write_table
lazy from spamviz.parameters import check_settings
lazy from spamviz.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_out(parser)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments.out, arguments)
    settings = check_settings(settings_of(arguments), groups.parameters)
    study = Study(open_dump(arguments), settings)
    write_table(group_table(study), arguments.out)
    found = study.get(groups)
    print(
        f"Wrote {arguments.out}. Groups: {len(found):,}; accounts: {len(found.accounts):,}.", file=sys.stderr
    )
