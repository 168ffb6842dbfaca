"""The `--set NAME=VALUE` option."""

import argparse

from spamviz.errors import InputError


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="set a parameter; may be repeated"
    )


def settings_of(arguments: argparse.Namespace) -> dict[str, str]:
    """The values as text. The work that takes them checks them."""
    for setting in arguments.set:
        if "=" not in setting:
            raise InputError(f"--set takes NAME=VALUE, such as window=30, not {setting!r}.")
    pairs = (setting.split("=", 1) for setting in arguments.set)
    return {name.strip().replace("-", "_"): value for name, value in pairs}
