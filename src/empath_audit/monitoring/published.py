"""Reads an output folder, as this release or an earlier one left it. It needs no workspace."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from pydantic import BaseModel, Field, TypeAdapter

from empath_audit.errors import DataError, SettingsError
from empath_audit.periods import PROVISIONAL, Period, parse_period
from empath_audit.reports.finding import Severity
from empath_audit.reports.summary import answer

T = TypeVar("T")

_MANIFEST = "manifest.json"


class PublishedAnswer(BaseModel):
    """An entry of `answers.json`."""

    key: str
    question: str
    status: Severity
    label: str
    sentence: str
    also: str = ""
    caution: str = ""
    number: str = ""
    caption: str = ""
    change: str = ""

    @property
    def checked(self) -> bool:
        return self.label != answer.NOT_CHECKED


class PublishedFinding(BaseModel):
    """An entry of `findings.json`."""

    id: str
    severity: Severity
    title: str
    sentence: str
    action: str


class PlacedFinding(PublishedFinding):
    """The same, with what it is about."""

    metric: str = ""
    subject: str = ""
    attribute: str = ""
    group: str = ""
    stratum: str = ""
    unit: str = ""
    construct_: str = Field("", alias="construct")  # pydantic has a method of that name
    question: str = ""


_PLACED = TypeAdapter(list[PlacedFinding])
_ANSWERS, _FINDINGS = TypeAdapter(list[PublishedAnswer]), TypeAdapter(list[PublishedFinding])


@dataclass(frozen=True)
class RevisionFolder:
    """Whatever it reads is checked against the manifest, and a `DataError` names the file that is at fault."""

    output: Path
    period: str
    revision: str

    @property
    def name(self) -> str:
        return f"{self.period}/{self.revision}"

    @property
    def path(self) -> Path:
        return self.output / self.name

    @property
    def system(self) -> str:
        return self._manifest[0]

    @property
    def files(self) -> set[str]:
        return set(self._manifest[1])

    @property
    def design(self) -> dict[str, Any]:
        """As the manifest describes it."""
        return self._manifest[2]

    def earlier(self) -> list["RevisionFolder"]:
        """The revisions that it has superseded and that are still there, oldest first."""
        numbers = range(1, 0 if self.revision == PROVISIONAL else int(self.revision[1:]))
        folders = (RevisionFolder(self.output, self.period, f"r{number}") for number in numbers)
        return [folder for folder in folders if folder.path.is_dir()]

    def figures(self) -> pl.DataFrame:
        if (figures := self._read("metrics.parquet", pl.read_parquet)) is None:
            raise self._fault("metrics.parquet", "is missing")
        return figures

    def answers(self) -> list[PublishedAnswer] | None:
        """None if the release that published it gave none."""
        return self._read(answer.FILE, lambda data: _ANSWERS.validate_python(json.loads(data)["answers"]))

    def first_page(self) -> list[PublishedAnswer] | None:
        """The answers that its report leads with."""
        return self._read(answer.FILE, lambda data: _ANSWERS.validate_python(answer.on_first_page(data)))

    def findings(self) -> list[PublishedFinding] | None:
        """None if the release that published it had them only in the report."""
        return self._read("findings.json", _FINDINGS.validate_json)

    def findings_in_full(self) -> list[PlacedFinding] | None:
        return self._read("findings.json", _PLACED.validate_json)

    def table(self, name: str) -> pl.DataFrame | None:
        """An analysis's own CSV file, as text."""
        return self._read(name, lambda data: pl.read_csv(data, infer_schema=False))

    def check_report(self) -> None:
        self._read("report.html", bytes)

    @cached_property
    def _manifest(self) -> tuple[str, dict[str, Any], dict[str, Any]]:
        def parse(data: bytes) -> tuple[str, dict[str, Any], dict[str, Any]]:
            manifest = json.loads(data)
            return str(manifest["system"]), dict(manifest["outputs"]), dict(manifest.get("design") or {})

        return self._parsed(_MANIFEST, parse, None)

    def _read(self, name: str, parse: Callable[[bytes], T]) -> T | None:
        hashes = self._manifest[1]
        return self._parsed(name, parse, hashes[name]) if name in hashes else None

    def _parsed(self, name: str, parse: Callable[[bytes], T], sha256: str | None) -> T:
        try:
            data = (self.path / name).read_bytes()
        except FileNotFoundError:
            raise self._fault(name, "is missing") from None
        except OSError as error:
            raise self._fault(name, f"cannot be read ({error.strerror})") from None
        if sha256 in (None, hashlib.sha256(data).hexdigest()):
            with suppress(ValueError, LookupError, TypeError, RecursionError, pl.exceptions.PolarsError):
                return parse(data)
        raise self._fault(name, "is damaged")

    def _fault(self, name: str, cause: str) -> DataError:
        return DataError(f"{self.name}/{name} {cause}.")


def latest_revisions(output: Path) -> list[RevisionFolder]:
    """Of each period in the folder, oldest period first."""
    found: dict[Period, RevisionFolder] = {}
    for folder in output.iterdir() if output.is_dir() else ():
        if (period := _period_named(folder.name)) and folder.is_dir():
            names = [own.name for own in folder.iterdir() if own.is_dir()]
            numbers = [int(name[1:]) for name in names if re.fullmatch(r"r[1-9][0-9]*", name)]
            if numbers or PROVISIONAL in names:
                found[period] = RevisionFolder(output, period.name, f"r{max(numbers)}" if numbers else PROVISIONAL)
    return [found[period] for period in sorted(found)]


def leading_period(latest: Iterable[tuple[str, str]]) -> str | None:
    """The period to open on, given each with its latest revision: the closed one that ended last, if any is closed."""

    def rank(own: tuple[str, str]) -> tuple[Any, ...]:
        period, closed = parse_period(own[0]), own[1] != PROVISIONAL
        return (closed, period.end, period.start) if closed else (closed, period.start, period.end)

    return max(latest, key=rank, default=(None,))[0]


def _period_named(name: str) -> Period | None:
    with suppress(SettingsError, OverflowError):
        if (period := parse_period(name)).name == name:
            return period
    return None
