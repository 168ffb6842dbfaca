"""Generate a site with known campaigns, and its true labels."""

import argparse
from pathlib import Path

lazy from spamviz.simulation.site import simulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder to write")
    parser.add_argument("--reviews", type=int, default=20_000, metavar="N", help="how many (default: 20000)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="the same seed gives the same site")
    parser.add_argument(
        "--campaigns",
        default="mixed",
        metavar="MIX",
        help="which to plant: mixed (the default), quick, slow or none",
    )
    parser.add_argument(
        "--language", default="en", metavar="CODE", help="of the texts: en (the default) or zh"
    )
    parser.add_argument("--no-text", action="store_true", help="leave out review texts and descriptions")


def run(arguments: argparse.Namespace) -> None:
    site = simulate(
        arguments.reviews,
        arguments.seed,
        text=not arguments.no_text,
        campaigns=arguments.campaigns,
        language=arguments.language,
    )
    site.write(arguments.out)
    print(
        f"Generated a site in {arguments.out}. Reviews: {len(site.reviews):,}; products: "
        f"{len(site.products):,}; reviewers: {len(site.reviewers):,}; campaigns: {len(site.campaigns):,}."
    )
