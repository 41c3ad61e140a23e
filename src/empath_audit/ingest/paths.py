"""Which files a source's `path` means, and in what order."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from empath_audit.ingest.formats.registry import FORMATS, suffix_of
from empath_audit.settings.typed import with_slashes


def find_files(patterns: Sequence[str], base: Path) -> list[tuple[str, Path]]:
    """The label and path of each file that paths, globs or folders name, once each and in natural order."""
    base = Path(os.path.normpath(base.absolute()))
    found = {_label(path, base, pattern): path for pattern in patterns for path in _matches(pattern, base)}
    distinct: dict[Path, tuple[str, Path]] = {}
    for label in sorted(found, key=natural_key):
        distinct.setdefault(found[label].resolve(), (label, found[label]))
    return list(distinct.values())


def natural_key(label: str) -> str:
    """A string that sorts `day2` before `day10`, and `jan.csv` before `jan (1).csv`, whatever the case.
    Different labels have different keys."""

    def sized(digits: re.Match[str]) -> str:
        number = digits[0].lstrip("0")
        return f"{len(number):03}{number}"

    return re.sub(r"[0-9]+", sized, label.casefold()).replace("/", "\x02").replace(".", "\x03") + "\x01" + label


def literal_path(path: Path) -> str:
    """The path as DuckDB must be given it, since it takes every path for a glob."""
    return glob.escape(str(path.absolute()))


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
