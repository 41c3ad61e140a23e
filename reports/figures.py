"""Look-ups in the tidy table of figures, and how one figure is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import polars as pl

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.prose import amount, measure, plain
from empath_audit.reports.content import ReportInput


@dataclass(frozen=True)
class Figure:
    """One row of `metrics.csv`. One that the table lacks is undefined, and a withheld one holds no number."""

    metric: str
    subject: str
    attribute: str | None = None
    group: str | None = None
    value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    n: int | None = None
    status: str = "undefined"
    verdict: str | None = None
    reason: str | None = None
    events: int | None = None
    high_group: str | None = None
    low_group: str | None = None
    observed_only: bool = False
    limit: float | None = None
    construct: str | None = None

    @property
    def known(self) -> bool:
        return self.value is not None

    @property
    def point(self) -> float:
        """The value, or NaN, which fails every comparison: a figure that is not known supports no claim."""
        return float("nan") if self.value is None else self.value

    @property
    def low(self) -> float:
        return float("nan") if self.ci_low is None else self.ci_low

    @property
    def high(self) -> float:
        return float("nan") if self.ci_high is None else self.ci_high

    @property
    def title(self) -> str:
        return DEFINITIONS[self.metric].title

    @property
    def unit(self) -> str:
        return DEFINITIONS[self.metric].unit

    @property
    def text(self) -> str:
        """`12.3%`, or the word `undefined` or `withheld`."""
        return self.status if self.value is None else measure(self.value, self.unit, limit=self.limit)

    @property
    def limit_text(self) -> str:
        """`0.8` or `5.0 points`, or nothing."""
        if self.limit is None:
            return ""
        return plain(self.limit) if self.unit == "number" else measure(self.limit, self.unit)

    @property
    def interval(self) -> str:
        """`11.0% to 13.7%`, or nothing."""
        if self.ci_low is None or self.ci_high is None:
            return ""
        return " to ".join(amount(end, self.unit, limit=self.limit) for end in (self.ci_low, self.ci_high))

    @property
    def stated(self) -> str:
        """The figure for use in a sentence, with its interval and whatever qualifies it."""
        notes = [
            f"95% interval {self.interval}" if self.interval else "",
            "small sample" if self.status == "small_sample" else "",
            "observed outcomes only" if self.observed_only and self.known else "",
        ]
        return f"{self.text} ({'; '.join(filter(None, notes))})" if any(notes) else self.text


_COLUMNS = [field.name for field in fields(Figure) if field.name not in ("limit", "construct")]
_KEPT_WHEN_WITHHELD = ("metric", "subject", "attribute", "group", "status", "reason")


class Figures:
    """Rows by group stay in Polars until they are asked for, since pairs of attributes can have millions."""

    def __init__(self, content: ReportInput, construct: str | None = None) -> None:
        table = content.results.figures.filter(pl.col("construct").eq_missing(construct)).select(_COLUMNS)
        self._construct = construct
        self._limits: Mapping[str, float] = content.design.limits
        self._by_attribute = table.filter(pl.col("group").is_not_null()).partition_by("attribute", as_dict=True)
        self._summaries = {
            (figure.metric, figure.subject, figure.attribute): figure
            for figure in self._read(table.filter(pl.col("group").is_null()))
        }
        self._none = table.clear()
        self.metrics = frozenset(table["metric"].unique())

    def get(self, metric: str, subject: str, attribute: str | None = None, group: str | None = None) -> Figure:
        """An overall figure, a figure across an attribute's groups, or one group's."""
        if attribute is not None and group is not None:
            return self.by_group(metric, subject, attribute, [group])[0]
        return self._summaries.get((metric, subject, attribute), Figure(metric, subject, attribute))

    def has(self, metric: str, subject: str, attribute: str | None = None) -> bool:
        return (metric, subject, attribute) in self._summaries

    def by_group(self, metric: str, subject: str, attribute: str, groups: Sequence[str]) -> list[Figure]:
        rows = self.rows(metric, subject, attribute).filter(pl.col("group").is_in(list(groups)))
        found = {figure.group: figure for figure in self._read(rows)}
        return [found.get(group, Figure(metric, subject, attribute, group)) for group in groups]

    def rows(self, metric: str, subject: str, attribute: str) -> pl.DataFrame:
        """One row per group of the attribute."""
        return self._by_attribute.get((attribute,), self._none).filter(metric=metric, subject=subject)

    def sizes(self, attribute: str) -> pl.DataFrame:
        """Each `group` of the attribute and the most rows behind any of its figures, `n`, in the table's order."""
        rows = self._by_attribute.get((attribute,), self._none)
        shown = pl.col("n").filter(pl.col("status") != "withheld")
        return rows.group_by("group", maintain_order=True).agg(shown.max().fill_null(0))

    def _read(self, rows: pl.DataFrame) -> list[Figure]:
        return [self._figure(row) for row in rows.iter_rows(named=True)]

    def _figure(self, row: dict[str, Any]) -> Figure:
        if row["status"] == "withheld":
            return Figure(**{name: row[name] for name in _KEPT_WHEN_WITHHELD})
        row["observed_only"] = bool(row["observed_only"])
        return Figure(**row, limit=self._limits.get(row["metric"]), construct=self._construct)
