"""Folders and archives, opened down to their files."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from spamviz import progress
from spamviz.dumps import limits
from spamviz.errors import InputError

_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# What lies beside the data in folders and archives, and is never data.
_CLUTTER = re.compile(r"(^|/)(\.[^/]|__MACOSX/|~\$|_SUCCESS$|Thumbs\.db$|desktop\.ini$)")
_NOT_DATA = re.compile(
    r"(^|/)(readme|licen[cs]e|citation|changelog)[^/]*$|\.(md|rst|pdf|docx?|pptx?|html?|xml|png|jpe?g|gif|webp|svg|py|ipynb|r|sh|log|ya?ml|toml|crc)$|-(wal|shm|journal)$",
    re.IGNORECASE,
)


class File(NamedTuple):
    name: str  # for people; never used as a path
    path: Path | None  # None for a file that is plainly no table
    optional: bool


def is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


@dataclass
class Unpacker:
    """Unpacks into a scratch folder, under numbers: an archive's own names never reach the disk."""

    scratch: Path
    files: int = 0
    copies: int = 0
    packed: int = 0
    unpacked: int = 0

    def files_in(self, path: Path, name: str) -> Iterator[File]:
        if path.is_dir():
            inside = sorted(found for found in path.rglob("*") if found.is_file())
            members = [(found.relative_to(path).as_posix(), found) for found in inside]
            members = [member for member in members if not _CLUTTER.search(member[0])]
            if not members:
                raise InputError(f"The folder {name} is empty. Name the files of an export, or their folder.")
            # Beside data files, a subfolder holds something else, such as results or an older export.
            flat = any("/" not in title and not _NOT_DATA.search(title) for title, _ in members)
            for title, found in members:
                self.packed += found.stat().st_size
                yield from self._opened(File(title, None if flat and "/" in title else found, True), 0)
        elif path.is_file():
            self.packed += path.stat().st_size
            yield from self._opened(File(name, path, False), 0)
        elif path.exists():  # a pipe can be read only once
            with path.open("rb") as stream:
                self.packed += limits.UNPACKED_BYTES
                yield from self._opened(File(name, self._copied(stream, name), False), 0)
        else:
            raise InputError(f"There is no file {path}. Check the name and the folder.")

    def _opened(self, file: File, depth: int) -> Iterator[File]:
        name, path, optional = file
        self._count(name, 1)
        if path is None or (optional and _NOT_DATA.search(name)):
            yield File(name, None, True)
            return
        try:
            inner = self._members(name, path, optional)
        except (
            OSError,
            EOFError,
            zlib.error,
            lzma.LZMAError,
            zipfile.BadZipFile,
            tarfile.TarError,
            NotImplementedError,
        ) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise InputError(
                f"{name} is damaged or cut short ({error}). Download or pack it again."
            ) from None
        if inner is None:
            yield file
            return
        if depth >= limits.ARCHIVE_DEPTH:
            raise InputError(
                f"{name} lies deeper than the limit of {limits.ARCHIVE_DEPTH} archives. Unpack it first."
            )
        if not inner:
            raise InputError(f"{name} is an empty archive. Pack the export again.")
        for member in inner:
            yield from self._opened(member, depth + 1)

    def _members(self, name: str, path: Path, optional: bool) -> list[File] | None:
        """What an archive holds; None if the file is no archive."""
        with path.open("rb") as packed:
            magic = packed.read(262)
            packed.seek(0)
            for start, unpack in _PACKERS.items():
                if magic.startswith(start):
                    with unpack(packed) as stream:
                        return [File(name, self._copied(stream, name, packed), optional)]
        if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(path):
            with zipfile.ZipFile(path) as archive:
                parts = [part for part in archive.infolist() if not part.is_dir()]
                if any(part.flag_bits & 1 for part in parts):
                    raise InputError(f"{name} is locked with a password. Unpack it, and give the files.")
                limits.check_unpacked(
                    name, self.unpacked + sum(part.file_size for part in parts), self.packed
                )
                return self._extracted(name, [(part.filename, part) for part in parts], archive.open)
        if magic[257:] == b"ustar":
            with tarfile.open(path) as tar:
                return self._extracted(
                    name, [(part.name, part) for part in tar if part.isreg()], tar.extractfile
                )
        return None

    def _extracted(self, name: str, parts: list[tuple[str, Any]], open_part: Any) -> list[File]:
        self._count(name, len(parts))
        self.files -= len(parts)  # each is counted again as it is opened
        members = []
        for title, part in parts:
            title = "/".join(
                step for step in PurePosixPath(title.replace("\\", "/")).parts if step not in ("/", "..")
            )
            if _NOT_DATA.search(title) and not _CLUTTER.search(title):
                members.append(File(f"{name}/{title}", None, True))
            elif not _CLUTTER.search(title):
                with open_part(part) as stream:
                    members.append(File(f"{name}/{title}", self._copied(stream, name), True))
        return sorted(members, key=lambda member: member.name)

    def _count(self, name: str, files: int) -> None:
        self.files += files
        if self.files > limits.FILES:
            raise InputError(f"{name}: more than the limit of {limits.FILES:,} files. Join them into fewer.")

    def _copied(self, stream: IO[bytes], name: str, packed: IO[bytes] | None = None) -> Path:
        self.copies += 1
        target = self.scratch / str(self.copies)
        with target.open("wb") as file:
            while block := stream.read(4 * limits.MB):
                progress.report("Unpacking")
                self.unpacked += file.write(block)
                limits.check_unpacked(name, self.unpacked, self.packed)
                if packed:  # the ratio so far, which stops a bomb long before its end
                    limits.check_unpacked(name, file.tell(), packed.tell())
        return target
