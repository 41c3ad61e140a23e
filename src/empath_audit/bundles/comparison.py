"""Holds the figures that a bundle states against those that its counts give."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from empath_audit.analyses.by_texts import ORIGIN, PLAIN_SUBJECT
from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.verdicts import OPEN, by_interval_alone, with_verdicts, without_verdicts
from empath_audit.analyses.ratings.definitions import METRICS as RATING_METRICS
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.bundles.public.joint import JOINT
from empath_audit.bundles.recompute import read_table
from empath_audit.metrics.design_ratings import TEXTS
from empath_audit.metrics.divergence import DIVERGENCES
from empath_audit.metrics.results import FIGURES, IDENTITY
from empath_audit.storage import csv_bytes

_EXACT = ["value", "n", "events", "status"]
_NUMBERS = ["value", "ci_low", "ci_high", "n", "events", "n_effective"]
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Recomputation:
    recomputed: int
    withheld: int
    problems: list[str]
    skipped: list[str]  # figures that do not follow from counts
    skipped_intervals: list[str]  # of figures whose values do


def compare(
    stated: pl.DataFrame,
    expected: pl.DataFrame,
    limits: LimitBook,
    closed_form: Collection[str] = (),
    *,
    rounded: bool = False,
) -> Recomputation:
    """`closed_form` names the metrics of an export's own whose intervals are checked too."""
    further = pl.col("metric").is_in(limits.further_metrics)
    part = pl.concat_str(ORIGIN + TEXTS, "construct", ignore_nulls=True)  # each origin's rows are judged apart
    apart = stated.with_columns(subject=PLAIN_SUBJECT, construct=part)
    judged = stated.with_columns(due=with_verdicts(apart, limits)["verdict"])
    # A public version may leave a verdict open, and an export's own figures are held against no limit.
    excused = pl.col("verdict").eq_missing(OPEN) & rounded | pl.col("verdict").is_null() & bool(closed_form)
    unsupported = list(_rows(judged, pl.col("verdict").ne_missing(pl.col("due")) & ~excused))
    stated, expected = without_verdicts(by_interval_alone(stated), limits), without_verdicts(expected, limits)
    withheld = stated.filter(status="withheld")
    shown = stated.filter(pl.col("status").ne_missing("withheld"))
    numbered = pl.any_horizontal(pl.col(_NUMBERS).is_not_null())
    countable = pl.col("metric").is_in(expected["metric"].unique().to_list())
    if expected["construct"].is_null().all():  # an export's own counts may name one; the audit's never do
        countable &= pl.col("construct").is_null()
    countable &= ORIGIN.is_null()  # the counts are of all texts together
    if stated["metric"].is_in(list(RATING_METRICS)).any():
        countable &= ~pl.col("metric").is_in(DIVERGENCES)
    if rounded:  # every number in it follows from its bands
        countable, shown = pl.lit(True), shown.filter((pl.col("status") != "undefined") | numbered)
    both = shown.filter(countable).join(expected, IDENTITY, "left", suffix="_expected", nulls_equal=True)
    # The counts do not say which rows share a case or a reviewer, and the intervals of such rows depend on that.
    closed = pl.col("metric").is_in([*closed_form, *(name for name, own in DEFINITIONS.items() if own.closed_form)])
    closed &= pl.col("n_effective").is_null()
    if rounded:  # its counts come with their design effects
        closed = ~pl.col("metric").is_in([metric for _, metrics in JOINT.values() for metric in metrics])
    problems = [f"{_name(row)} is withheld, yet has a number." for row in _rows(withheld, numbered)]
    problems += [f"{_name(row)} is there twice." for row in _rows(shown, pl.struct(IDENTITY).is_duplicated())]
    for column in (*_EXACT, "ci_low", "ci_high", "verdict"):
        for row in _rows(both, _differs(column) & (True if column in _EXACT else closed)):
            problems.append(
                f"{_name(row)} has {column} {row[column]}, but counts.csv gives {row[f'{column}_expected']}."
            )
    bound, due = (pl.col(name).str.extract("^(At (?:most|least)) this") for name in ("reason", "reason_expected"))
    problems += [f"{_name(row)} is not the bound that counts.csv gives." for row in _rows(both, bound.ne_missing(due))]
    screened = shown.filter(pl.col("metric").is_in(limits.metrics), ~further)
    for (metric, subject), own in screened.partition_by("metric", "subject", as_dict=True).items():
        unsupported += _rows(own, _unsupported(metric, limits.level(metric, subject.rpartition(TEXTS)[2])))
    problems += [
        f"{_name(row)} has the verdict {row['verdict']}, which its own interval does not support."
        for row in unsupported
    ]
    open_ = both.filter(~closed, pl.col("ci_low").is_not_null())
    skipped = _metrics(shown.filter(~countable, ORIGIN.is_null()))
    skipped += ["the figures by who wrote the text"] * bool(shown.select(ORIGIN.count()).item())
    return Recomputation(both.height, withheld.height, problems, skipped, _metrics(open_))


def unstated(document: Any, stated: pl.DataFrame) -> list[str]:
    """The figures in an export's JSON that metrics.csv does not hold."""
    found = [figure for figure in _figures_in(document) if figure["value"] is not None]
    if not found:
        return []
    schema = pl.Schema({name: FIGURES[name] for name in (*found[0], "construct", "stratum")})
    table = read_table(csv_bytes(pl.DataFrame(found, schema)), schema)
    others = table.join(stated, schema.names(), "anti", nulls_equal=True).unique(maintain_order=True)
    return [f"{_name(row)} is not as in metrics.csv." for row in others.iter_rows(named=True)]


def _figures_in(part: Any) -> Iterator[dict[str, Any]]:
    if isinstance(part, dict) and "figure" in part:
        yield part["figure"]
    elif isinstance(part, dict | list):
        for item in part.values() if isinstance(part, dict) else part:
            yield from _figures_in(item)


def _unsupported(metric: str, limit: float | None) -> pl.Expr:
    low, high, verdict = pl.col("ci_low"), pl.col("ci_high"), pl.col("verdict")
    if limit is None:
        return verdict.is_not_null()
    is_floor = (DEFINITIONS[metric].limited_by or metric) == "impact_ratio"
    within, breach = (low >= limit, high < limit) if is_floor else (high <= limit, low > limit)
    supported: pl.Expr = pl.when(breach).then(pl.lit("breach")).when(within).then(pl.lit("within"))
    # A verdict can need more than the interval: a group that is known and large enough, or an allowance for strata.
    stricter = pl.any_horizontal(pl.col("group", "stratum").is_not_null()) | bool(DEFINITIONS[metric].limited_by)
    excused = (verdict == "insufficient_evidence") & (stricter | supported.is_null())
    return ~(verdict.eq_missing(supported) | excused).fill_null(False)


def _differs(column: str) -> pl.Expr:
    stated, expected = pl.col(column), pl.col(f"{column}_expected")
    differs = stated.ne_missing(expected)
    if FIGURES[column] != pl.Float64:
        return differs
    return differs & ~((stated - expected).abs() <= _TOLERANCE).fill_null(False)


def _rows(table: pl.DataFrame, which: pl.Expr) -> Iterator[dict[str, Any]]:
    return table.filter(which).iter_rows(named=True)


def _name(row: Mapping[str, Any]) -> str:
    return f"{row['metric']} ({', '.join(row[name] for name in IDENTITY[1:] if row.get(name))})"


def _metrics(table: pl.DataFrame) -> list[str]:
    return table["metric"].unique(maintain_order=True).to_list()
