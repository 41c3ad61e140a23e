"""Files on this machine, which are read where they lie."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from empath_audit.ingest.connectors.protocol import Connector, Part
from empath_audit.ingest.formats.registry import FORMATS, suffix_of
from empath_audit.ingest.paths import stamp_of
from empath_audit.settings.typed import with_slashes


class LocalFiles(Connector):
    def list_parts(self, path: str, base: Path) -> list[Part]:
        base = Path(os.path.normpath(base.absolute()))
        return [Part(_label(file, base, path), stamp_of(file), path=file) for file in _matches(path, base)]


def _matches(pattern: str, base: Path) -> Iterable[Path]:
    pattern = with_slashes(pattern, base)
    pattern = os.path.expanduser(pattern)  # noqa: PTH111  (pathlib's raises on a name such as "~draft.csv")
    # A name that exists wins over its reading as a glob; pathlib's glob would descend into hidden folders.
    if os.path.exists(base / pattern):  # noqa: PTH110  (pathlib's raises on a name that is too long)
        named = [base / pattern]
    else:
        named = [base / name for name in glob.glob(pattern, root_dir=base, recursive=True)]  # noqa: PTH207
        # `logs/*` means the files in logs, and not those in logs/archive.
        named = [path for path in named if path.is_file()] or named
    for path in named:
        for file in _in_folder(path) if path.is_dir() else [path]:
            if not file.name.startswith("~$"):
                yield file.parent.resolve() / file.name if ".." in file.parts else file


def _in_folder(folder: Path) -> list[Path]:
    paths = (folder / name for name in glob.glob("**", root_dir=folder, recursive=True))  # noqa: PTH207
    return [path for path in paths if suffix_of(path) in FORMATS and path.is_file()]


def _label(path: Path, base: Path, pattern: str) -> str:
    """It stays the same when the folder of the settings moves, since a source's label is its identity."""
    if (Path(pattern).is_absolute() or pattern.startswith("~/")) and not path.is_relative_to(base):
        return path.as_posix()
    return Path(os.path.relpath(path, base)).as_posix()
