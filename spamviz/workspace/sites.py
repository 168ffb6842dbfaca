"""The workspace: a folder of sites, each with its dumps and its decisions."""

import hashlib
import itertools
import os
import secrets
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import platformdirs

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import Labels
from spamviz.errors import InputError
from spamviz.workspace import files
from spamviz.workspace.stored_dump import StoredDump

DEMO = "Demo (generated)"
LONGEST_NAME = 100


@dataclass(frozen=True)
class Site:
    folder: Path  # stays the same when the site is renamed
    name: str
    secret: str  # tells it from a deleted site of the same name, and keys its pseudonyms

    @classmethod
    def at(cls, folder: Path) -> Site:
        record = files.read_record(folder / "site.json")
        return cls(folder, record["name"], record["secret"])

    @property
    def generated(self) -> bool:
        return self.name == DEMO

    @property
    def decisions_file(self) -> Path:
        return self.folder / "decisions.sqlite"

    def dumps(self) -> list[StoredDump]:
        """Newest first. The first is the one that the site shows."""
        stored = map(StoredDump.at, files.folders_in(self.folder / "dumps"))
        return sorted(stored, key=lambda dump: dump.added, reverse=True)

    def add_dump(self, dump: Dump, labels: Labels | None = None, title: str = "") -> StoredDump:
        if self.generated and not dump.generated:
            raise InputError("The demo holds only generated data. Give this dump a site of its own.")
        try:
            self.dumps()  # nothing is added beside a dump of a newer format
            return StoredDump.write(self.folder / "dumps", dump, labels, title)
        except OSError as error:
            raise InputError(f"The dump could not be stored: {error}. The site is as it was.") from error

    def mapping(self) -> dict[str, Any]:
        """For each set of columns, the keywords of `load` that read it."""
        return files.read_record(self.folder / "site.json").get("mapping", {})

    def remember_mapping(self, mapping: dict[str, Any]) -> None:
        self._update(mapping=mapping)

    def delete(self) -> None:
        files.remove_folder(self.folder)

    def _update(self, **changes: Any) -> None:
        files.write_record(self.folder / "site.json", files.read_record(self.folder / "site.json") | changes)


class Workspace:
    """Nothing is written until a site is made."""

    def __init__(self, folder: str | Path | None = None) -> None:
        chosen = folder or os.environ.get("SPAMVIZ_WORKSPACE") or platformdirs.user_data_dir("spamviz", False)
        self.folder = Path(chosen).expanduser().absolute()
        if self.folder.is_file():
            raise InputError(f"The workspace must be a folder, and {self.folder} is a file.")

    def sites(self) -> list[Site]:
        found = map(Site.at, files.folders_in(self.folder / "sites"))
        return sorted(found, key=lambda site: (site.generated, site.name.casefold()))

    def find(self, name: str) -> Site | None:
        return next((site for site in self.sites() if _same(site.name, name)), None)

    def site(self, name: str, create: bool = False) -> Site:
        if found := self.find(name):
            return found
        if create:
            return self._create(_checked(name))
        names = ", ".join(repr(site.name) for site in self.sites())
        offer = f"Its sites are {names}." if names else "It has no sites yet."
        raise InputError(f"There is no site {name!r} in the workspace {self.folder}. {offer}")

    def rename(self, site: Site, name: str) -> Site:
        name = _checked(name)
        if site.generated or name == DEMO:
            raise InputError("The demo keeps its name, so that it is never taken for real data.")
        if (other := self.find(name)) and other.folder != site.folder:
            raise InputError(f"There is already a site named {other.name!r}. Choose another name.")
        site._update(name=name)
        return replace(site, name=name)

    def _create(self, name: str) -> Site:
        # The folder follows from the name, so that processes which make one site at once agree on it.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stem = hashlib.sha256(name.casefold().encode()).hexdigest()[:12]
        for attempt in itertools.count():
            folder = self.folder / "sites" / f"{stem}-{attempt}"
            try:
                with files.new_folder(folder) as draft:
                    files.write_record(draft / "site.json", {"name": name, "secret": secrets.token_hex(16)})
            except OSError:
                if not folder.exists():
                    raise
            if _same((site := Site.at(folder)).name, name):
                break
        return site


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _same(one: str, other: str) -> bool:
    return _tidy(one).casefold() == _tidy(other).casefold()


def _checked(name: str) -> str:
    if not 0 < len(_tidy(name)) <= LONGEST_NAME:
        raise InputError(f"A site needs a name of 1 to {LONGEST_NAME} characters.")
    return DEMO if _same(name, DEMO) else _tidy(name)
