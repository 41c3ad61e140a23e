"""Look-ups in the tidy table of figures, and how one figure is written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import polars as pl

from empath_audit.analyses.limits.book import LimitBook, screens_groups
from empath_audit.analyses.limits.verdicts import VERDICTS
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.sampling.labellers import definition_of
from empath_audit.metrics.design import Limit
from empath_audit.metrics.design_ratings import TEXTS
from empath_audit.metrics.results import AT_LEAST, AT_MOST
from empath_audit.prose import amount, listed, measure, plain
from empath_audit.reports.breaching import groups_in_breach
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
    stratum: str | None = None
    labellers: bool = False  # its people labelled a sample, which some titles must allow for
    bounds: Limit | None = None  # the limit in full. `limit` is its end that is nearest to the value
    texts: str | None = None  # the origin of the texts, where it stands in for the figure of all texts

    @property
    def published_subject(self) -> str:
        return f"{self.texts}{TEXTS}{self.subject}" if self.texts else self.subject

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
        return definition_of(DEFINITIONS, self.metric, labellers=self.labellers).title

    @property
    def reading(self) -> str:
        return definition_of(DEFINITIONS, self.metric, labellers=self.labellers).reading

    @property
    def unit(self) -> str:
        return DEFINITIONS[self.metric].unit

    @property
    def floored(self) -> bool:
        """Whether its limit is a floor, as for a ratio, and not a ceiling."""
        return (DEFINITIONS[self.metric].limited_by or self.metric) == "impact_ratio"

    @property
    def text(self) -> str:
        """`12.3%`, `at most 12.3%`, or the word `undefined` or `withheld`."""
        return self.status if self.value is None else self.bound + measure(self.value, self.unit, limit=self.limit)

    @property
    def bound(self) -> str:
        """What must stand before the value, where a public version gives only a bound."""
        reason = self.reason or ""
        return "at most " if reason.startswith(AT_MOST) else "at least " if reason.startswith(AT_LEAST) else ""

    @property
    def limit_text(self) -> str:
        """`0.8` or `5.0 points`, or nothing."""
        if self.limit is None:
            return ""
        return bound_text(self.limit, self.unit)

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


class InPoints(Figure):
    """The bias of a rate. Its metric also holds that of a mean, so the definition cannot give the unit."""

    @classmethod
    def of(cls, figure: Figure) -> "InPoints":
        return cls(**{own.name: getattr(figure, own.name) for own in fields(figure)})

    @property
    def unit(self) -> str:
        return "points"


#: Of rows of `metrics.csv`: whether the value is a bound, and whether it is an upper one.
IS_CEILING = pl.col("reason").fill_null("").str.starts_with(AT_MOST)
IS_BOUND = IS_CEILING | pl.col("reason").fill_null("").str.starts_with(AT_LEAST)

Row = tuple[str, Sequence[Figure]]  # of a table or a chart, with its heading
Wanted = Sequence[tuple[str, str]]  # the metric and subject of each column

_KEPT_WHEN_WITHHELD = ("metric", "subject", "attribute", "group", "status", "reason")


def bound_text(bound: float, unit: str) -> str:
    """As exact as it was typed."""
    if unit not in ("share", "points"):
        return plain(bound)
    return (
        measure(bound, unit)
        if round(bound, 3) == bound
        else plain(bound * 100) + ("%" if unit == "share" else " points")
    )


def _with_limit(row: Mapping[str, Any], limits: LimitBook | None) -> Figure:
    covered = screens_groups(row["metric"]) or row.get("verdict") in VERDICTS
    bounds = limits.find(row["metric"], row["subject"]) if limits and covered else None
    return Figure(**row, limit=bounds.nearest(row["value"] or 0) if bounds else None, bounds=bounds)


def read_figures(rows: pl.DataFrame, limits: LimitBook | None = None) -> list[Figure]:
    """From rows of `metrics.csv`."""
    return [_read(row, limits) for row in rows.iter_rows(named=True)]


def _read(row: Mapping[str, Any], limits: LimitBook | None) -> Figure:
    if row["status"] == "withheld":
        return Figure(**{name: row[name] for name in _KEPT_WHEN_WITHHELD})
    own = {field.name: row[field.name] for field in fields(Figure) if field.name in row}
    return _with_limit(own | {"observed_only": bool(row["observed_only"])}, limits)


def largest(sizes: pl.DataFrame, most: int) -> list[str]:
    """The `group`s with the largest `n`, largest first."""
    return sizes.sort("n", descending=True, maintain_order=True)["group"].head(most).to_list()


class Figures:
    """Rows by group stay in Polars until they are asked for, since pairs of attributes can have millions."""

    def __init__(self, content: ReportInput, construct: str | None = None) -> None:
        table = content.results.figures.filter(pl.col("construct").eq_missing(construct))
        self._table, self._design = table, content.design
        table = table.with_columns(labellers=True) if content.design.labellers else table
        #: The rows of single strata, which no other look-up returns.
        self.strata = table.filter(pl.col("stratum").is_not_null())
        table = table.filter(pl.col("stratum").is_null())
        self.limits = LimitBook.of_design(content.design)
        self._attributes = [attribute.name for attribute in content.design.attributes]
        self._by_attribute = table.filter(pl.col("group").is_not_null()).partition_by("attribute", as_dict=True)
        self._by_metric: dict[str, dict[tuple[Any, ...], pl.DataFrame]] = {}
        self._summaries = {
            (figure.metric, figure.subject, figure.attribute): figure
            for figure in read_figures(table.filter(pl.col("group").is_null()), self.limits)
        }
        self._none = table.clear()
        self.metrics = frozenset(table["metric"].unique())

    @cached_property
    def _in_breach(self) -> dict[str, set[str]]:
        return groups_in_breach(self._table, self.limits, self._design)

    @property
    def any_in_breach(self) -> bool:
        return bool(self._in_breach)

    def in_breach(self, attribute: str) -> set[str]:
        """The groups that any breach is about, and those that they are measured against."""
        return self._in_breach.get(attribute, set())

    def shown(
        self, attribute: str, most: int, sizes: pl.DataFrame | None = None, also: Iterable[str | None] = ()
    ) -> tuple[list[str], list[str]]:
        """The `most` largest groups and all in breach, in the table's order; and a note if any other is left out."""
        sizes = self.sizes(attribute) if sizes is None else sizes
        needed = {*largest(sizes, most), *self.in_breach(attribute)}
        keep = {*needed, *also}
        groups = [group for group in sizes["group"] if group in keep]
        which = ["the largest", *["any in breach"] * bool(self.in_breach(attribute))]
        which += ["those that stand out most"] * (not needed.issuperset(groups))
        cut = f"{attribute}: {len(groups):,} of {sizes.height:,} groups are shown: {listed(which)}."
        return groups, [f"{cut} All are in metrics.csv."] * (len(groups) < sizes.height)

    def get(
        self,
        metric: str,
        subject: str,
        attribute: str | None = None,
        group: str | None = None,
        stratum: str | None = None,
    ) -> Figure:
        """An overall figure, a figure across an attribute's groups, or one group's."""
        if attribute is not None and group is not None:
            return self.by_group(metric, subject, attribute, [group], stratum)[0]
        return self._summaries.get((metric, subject, attribute), Figure(metric, subject, attribute))

    def has(self, metric: str, subject: str, attribute: str | None = None) -> bool:
        return (metric, subject, attribute) in self._summaries

    def present(self, metrics: Iterable[str], *subjects: str) -> list[Figure]:
        """Those of these overall figures that the table holds."""
        return [self.get(metric, subject) for metric in metrics for subject in subjects if self.has(metric, subject)]

    def by_group(
        self, metric: str, subject: str, attribute: str, groups: Sequence[str], stratum: str | None = None
    ) -> list[Figure]:
        rows, wanted = self.rows(metric, subject, attribute, stratum), set(groups)
        places = {group: at for at, group in enumerate(rows["group"]) if group in wanted}
        found = {group: _read(rows.row(at, named=True), self.limits) for group, at in places.items()}
        return [found.get(group, Figure(metric, subject, attribute, group, stratum=stratum)) for group in groups]

    def rows(self, metric: str, subject: str, attribute: str, stratum: str | None = None) -> pl.DataFrame:
        """One row per group of the attribute, over all cases or within one stratum."""
        if stratum is not None:
            own = self.strata.filter(metric=metric, subject=subject, attribute=attribute, stratum=stratum)
            return own.filter(pl.col("group").is_not_null())
        if attribute not in self._by_metric:
            rows = self._by_attribute.get((attribute,), self._none)
            self._by_metric[attribute] = rows.partition_by("metric", "subject", as_dict=True)
        return self._by_metric[attribute].get((metric, subject), self._none)

    def sizes(self, attribute: str) -> pl.DataFrame:
        """Each `group` of the attribute and the most rows behind any of its figures, `n`, in the table's order."""
        rows = self._by_attribute.get((attribute,), self._none)
        shown = pl.col("n").filter(pl.col("status") != "withheld")
        return rows.group_by("group", maintain_order=True).agg(shown.max().fill_null(0))

    def table(self, wanted: Wanted, attribute: str, groups: Sequence[str]) -> list[Row]:
        columns = [self.by_group(metric, subject, attribute, groups) for metric, subject in wanted]
        return [(group, row) for group, *row in zip(groups, *columns, strict=True)]

    def of_large_groups(
        self, wanted: Wanted, most: int, sizes: Callable[[str], pl.DataFrame]
    ) -> tuple[list[Row], list[str]]:
        """A row for each group that is `shown` of every attribute, and a note on each attribute that is cut short."""
        rows: list[Row] = []
        notes = []
        for attribute in self._attributes:
            groups, cut = self.shown(attribute, most, sizes(attribute))
            rows += [(f"{attribute}: {group}", row) for group, row in self.table(wanted, attribute, groups)]
            notes += cut
        return rows, notes
