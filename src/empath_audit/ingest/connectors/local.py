"""Files on this machine, which are read where they lie."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.stores import Reach, Store, split_glob
from empath_audit.ingest.paths import stamp_of
from empath_audit.settings.sources import scheme_of
from empath_audit.settings.typed import with_slashes


@dataclass
class _OnDisk(Reach):
    base: Path
    absolute: bool  # as the path was written

    def label(self, address: str) -> str:
        """It stays the same when the folder of the settings moves, since a source's label is its identity."""
        if self.absolute and not Path(address).is_relative_to(self.base):
            return address
        return Path(os.path.relpath(address, self.base)).as_posix()

    def address(self, label: str) -> str | None:
        return None if scheme_of(label) else Path(os.path.normpath(self.base / label)).as_posix()

    def locate(self, url: str) -> str | None:
        path = url.removeprefix("file:").removeprefix("//")
        return path if Path(path).is_absolute() else None

    def names_in(self, folder: str) -> list[str] | None:
        return glob.glob("*", root_dir=folder) if os.path.isdir(folder) else None  # noqa: PTH112, PTH207

    def closed_folders(self) -> list[str]:
        """A glob passes over them without a word."""
        faults: list[OSError] = []
        for _, folders, _ in os.walk(self.root, onerror=faults.append) if "**" in self.pattern else ():
            folders[:] = [name for name in folders if not name.startswith(".")]
        return sorted(fault.filename for fault in faults if isinstance(fault, PermissionError))

    def filesystem(self) -> Any:
        from pyarrow import fs

        return fs.LocalFileSystem()


class LocalFiles(Store):
    def reach(self, path: str, base: Path) -> Reach:
        base = Path(os.path.normpath(base.absolute()))
        pattern = os.path.expanduser(with_slashes(path, base))  # noqa: PTH111  (pathlib's raises on "~draft.csv")
        names: Literal["file", "folders", "glob"]
        # A name that exists wins over its reading as a glob; pathlib's glob would descend into hidden folders.
        if os.path.exists(base / pattern):  # noqa: PTH110  (pathlib's raises on a name that is too long)
            named, names = [base / pattern], "file"
            root, wanted = (named[0], "") if named[0].is_dir() else (named[0].parent, glob.escape(named[0].name))
        else:
            named = [base / name for name in glob.glob(pattern, root_dir=base, recursive=True)]  # noqa: PTH207
            fixed, wanted = split_glob(pattern)
            root, names = base / (fixed or Path(pattern).anchor), "glob"
        # `logs/*` means the files in logs, and not those in logs/archive.
        files = [one for one in named if one.is_file()]
        if not files and (named or not wanted):
            names = "folders"
            below = (one / name for one in named for name in glob.glob("**", root_dir=one, recursive=True))  # noqa: PTH207
            files, wanted = [one for one in below if one.is_file()], f"{wanted}/**".lstrip("/")
        parts: dict[str, Part] = {}
        absolute = Path(path).is_absolute() or path.startswith("~/")
        reach = _OnDisk(_plain(root).as_posix(), wanted, names, parts, base, absolute)
        for file in (_plain(one.parent) / one.name for one in files):
            parts[file.as_posix()] = Part(reach.label(file.as_posix()), stamp_of(file), path=file)
        return reach


def _plain(folder: Path) -> Path:
    return folder.resolve() if ".." in folder.parts else folder
