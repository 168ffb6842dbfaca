"""List the colluder graph's links: pairs of accounts that reviewed a product at about the same time."""

import argparse
import sys

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.output import add_out, check_out
from spamviz.commands.settings import add_settings, settings_of
lazy from spamviz.collusion.graph import graph, link_table
lazy from spamviz.dumps.export import write_table
lazy from spamviz.parameters import check_settings
lazy from spamviz.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_out(parser)
    parser.add_argument(
        "--everyone", action="store_true", help="link all accounts, not only members of groups"
    )
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments.out, arguments)
    switch = {"everyone": True} if arguments.everyone else {}
    settings = check_settings(settings_of(arguments) | switch, graph.parameters)
    dump = open_dump(arguments)
    links = Study(dump, settings).get(graph)
    write_table(link_table(links, dump), arguments.out)
    print(f"Wrote {arguments.out}. Links: {len(links):,}; accounts: {len(links.nodes):,}.", file=sys.stderr)
    if not len(links.nodes):
        print("No account is in a group. Pass --everyone to link all accounts.", file=sys.stderr)
