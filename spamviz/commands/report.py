"""Write the findings as one HTML page that needs no network and prints well."""

import argparse
import secrets
from functools import partial
from pathlib import Path

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.settings import add_settings, settings_of
from spamviz.errors import InputError
lazy from spamviz.cases.findings_report import findings_report
lazy from spamviz.cases.report import Showing
lazy from spamviz.methods.auto import METHOD
lazy from spamviz.methods.scoring import result_of, study_of
lazy from spamviz.parameters import check_settings
lazy from spamviz.results.result import Result
lazy from spamviz.results.store import is_result, open_result
lazy from spamviz.ui.pseudonyms import pseudonym
lazy from spamviz.workspace.decisions import DecisionStore
lazy from spamviz.workspace.files import new_file
lazy from spamviz.workspace.site_result import site_result
lazy from spamviz.workspace.sites import Site, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "FILE may also be a folder that `spamviz score` wrote. Then nothing is scored again."
    add_files(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="FILE.html", help="the page to write")
    parser.add_argument("--labels", metavar="FILE", help="known fake and genuine reviewers or reviews")
    add_settings(parser)
    parser.add_argument("--pseudonyms", action="store_true", help="replace the accounts' names")
    parser.add_argument("--site", metavar="NAME", help="apply this site's decisions, and use its pseudonyms")
    parser.add_argument("--workspace", metavar="DIR", help="the workspace that holds the site")


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out.expanduser()
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"--out takes the name of a file that ends in .html, not {out}.")
    site = Workspace(arguments.workspace).site(arguments.site) if arguments.site else None
    result, showing = _result(arguments, site), Showing()
    if arguments.pseudonyms:
        secret = site.secret if site else secrets.token_hex(16)
        showing = Showing(partial(pseudonym, secret=secret), private=True)
    page = findings_report(result, site.name if site else Path(arguments.files[0]).resolve().name, showing)
    out.parent.mkdir(parents=True, exist_ok=True)
    with new_file(out) as draft:
        draft.write_text(page, encoding="utf-8")
    print(f"The report is in {out}.")


def _result(arguments: argparse.Namespace, site: Site | None) -> Result:
    if finished := next(filter(is_result, arguments.files), None):
        if len(arguments.files) > 1 or arguments.labels or arguments.set:
            raise InputError(
                f"{finished} holds a finished run, which takes no other files, labels or settings."
            )
        if site:
            raise InputError(
                f"{finished} holds a finished run, and later decisions can't change it. "
                "Give the review files, or leave --site out."
            )
        return open_result(finished)

    settings = check_settings(settings_of(arguments), METHOD.parameters)
    work = study_of(open_dump(arguments), arguments.labels, METHOD.name, settings)
    return site_result(*work, DecisionStore(site.decisions_file)) if site else result_of(*work)
