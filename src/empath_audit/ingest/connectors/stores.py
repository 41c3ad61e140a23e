"""Storage that has folders, and what a path reaches there."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

from wcmatch import glob

from empath_audit.ingest.connectors.protocol import Connector, Part


@dataclass
class Reach:
    """An address is a path as PyArrow takes it: absolute on a disk, and `bucket/key` in a bucket."""

    root: str  # the address of the deepest folder that the path names outright
    pattern: str  # the glob below it
    names: Literal["file", "folders", "glob"]  # in folders, a file's format decides whether it is read
    files: Mapping[str, Part]  # every match, by address

    def label(self, address: str) -> str:
        raise NotImplementedError

    def address(self, label: str) -> str | None:
        """None for a label of other storage."""
        raise NotImplementedError

    def locate(self, url: str) -> str | None:
        """The address of a file that a table names in full. None if it is on other storage."""
        raise NotImplementedError

    def names_in(self, folder: str) -> Collection[str] | None:
        """None if there is no such folder."""
        raise NotImplementedError

    def filesystem(self) -> Any:
        raise NotImplementedError

    def closed_folders(self) -> list[str]:
        """The addresses of those that the path descends into and that may not be listed."""
        return []

    def below(self, address: str) -> str | None:
        prefix = f"{self.root.rstrip('/')}/"
        return address.removeprefix(prefix) if address.startswith(prefix) else None

    def covers(self, address: str) -> bool:
        """Whether the path would match a file there."""
        return (below := self.below(address)) is not None and self._matcher.match(below)

    def skipped_folder(self, address: str) -> str | None:
        """The first folder on the way to a file that begins with `_`, is no partition, and is not asked for."""
        asked = [segment for segment in self.pattern.split("/") if segment.startswith("_")]
        folders = (self.below(address) or "").split("/")[:-1]
        for at, name in enumerate(folders):
            if name.startswith("_") and "=" not in name and not any(fnmatchcase(name, one) for one in asked):
                return "/".join([self.root.rstrip("/"), *folders[: at + 1]])
        return None

    @cached_property
    def _matcher(self) -> glob.WcMatcher[str]:
        return glob.compile(self.pattern.replace("\\", "\\\\"), flags=glob.GLOBSTAR | glob.FORCEUNIX)


class Store(Connector):
    """Its folders may hold partitions and tables. `folders.py` decides which of their files are read."""

    def reach(self, path: str, base: Path) -> Reach:
        raise NotImplementedError


def split_glob(path: str) -> tuple[str, str]:
    """The segments before the first wildcard, and the rest."""
    segments = path.split("/")
    fixed = list(takewhile(lambda segment: not re.search(r"[*?\[]", segment), segments))
    return "/".join(fixed), "/".join(filter(None, segments[len(fixed) :]))
