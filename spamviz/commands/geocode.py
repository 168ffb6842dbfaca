"""Look up shops' street addresses with a service that you name, and write a side file of coordinates."""

import argparse
from pathlib import Path

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.output import add_out, check_out
lazy from spamviz.dumps.export import write_table
lazy from spamviz.geo.geocoding import Service, geocode_shops


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--service",
        required=True,
        choices=("nominatim", "photon"),
        help="who is sent the addresses of the shops that have no coordinates",
    )
    parser.add_argument("--url", help="your own server of that service, instead of the public one")
    parser.add_argument(
        "--per-second", type=float, default=1, metavar="N", help="requests a second; above 1 only with --url"
    )
    parser.add_argument(
        "--cache", type=Path, metavar="FILE", help="answers so far (default: your cache folder)"
    )
    add_out(parser)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments.out, arguments)
    service = Service(arguments.service, arguments.url, arguments.per_second)
    shops = geocode_shops(open_dump(arguments), service, arguments.cache)
    found = shops.drop_null()
    write_table(found, arguments.out)
    print(f"Found {len(found):,} of the {len(shops):,} shops that had an address and no coordinates.")
    print(f"Give {arguments.out} together with the dump's other files. Places © OpenStreetMap contributors.")
