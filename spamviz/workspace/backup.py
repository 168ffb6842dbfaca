"""A site as one zip file. Unpacked into a workspace, it is that site again."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from spamviz.workspace.database import PATIENCE
from spamviz.workspace.sites import Site


def write_backup(site: Site, target: BinaryIO) -> None:
    """Results are left out, since they can be made again."""
    inside = Path("sites", site.folder.name)
    stored = [path for dump in site.dumps() for path in sorted(dump.folder.glob("[!.]*.*"))]
    with zipfile.ZipFile(target, "w") as archive, tempfile.TemporaryDirectory() as scratch:
        archive.mkdir("sites", 0o700)
        for path in [site.folder, site.folder / "site.json", *stored]:
            archive.write(path, inside / path.relative_to(site.folder))
        if site.decisions_file.exists():
            # Somebody may be deciding, so the file itself could be caught halfway through a write.
            copy = Path(scratch, site.decisions_file.name)
            with (
                closing(sqlite3.connect(site.decisions_file, timeout=PATIENCE)) as live,
                closing(sqlite3.connect(copy)) as safe,
            ):
                live.backup(safe)
            copy.chmod(0o600)
            archive.write(copy, inside / copy.name, zipfile.ZIP_DEFLATED)
