"""The order of files, and how a change in one is noticed."""

import hashlib
import re
from pathlib import Path

from empath_audit.errors import DataError


def natural_key(label: str) -> str:
    """A string that sorts `day2` before `day10`, and `jan.csv` before `jan (1).csv`, whatever the case.
    Different labels have different keys."""

    def sized(digits: re.Match[str]) -> str:
        number = digits[0].lstrip("0")
        return f"{len(number):03}{number}"

    return re.sub(r"[0-9]+", sized, label.casefold()).replace("/", "\x02").replace(".", "\x03") + "\x01" + label


def is_named(label: str, path: str) -> bool:
    """Whether `path` names this file outright, and is not a folder or a glob that brought it."""
    return re.split(r"[/\\]", path)[-1] == label.rpartition("/")[2]


def stamp_of(path: Path) -> str:
    """Changes whenever the content may have. A copy that keeps its modification time still gets a new ctime."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def sha256_of(label: str, path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise DataError(f"{label} cannot be read ({error.strerror}). Check its permissions.") from None


def ends_line(path: Path, size: int) -> bool:
    """Whether the first `size` bytes end with a line end, in UTF-16 too."""
    with path.open("rb") as stream:
        stream.seek(max(size - 2, 0))
        return stream.read(min(size, 2)).rstrip(b"\0").endswith((b"\n", b"\r"))


def completes_line(path: Path, size: int, sha256: str) -> bool:
    """Whether the file has grown from content of this size and hash, which stopped within a line."""
    if path.stat().st_size <= size or ends_line(path, size):
        return False
    start = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(min(size - stream.tell(), 1 << 20)):
            start.update(chunk)
    return start.hexdigest() == sha256
