"""Works a bundle's figures out again from its counts, and compares."""

import io
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.by_texts import ORIGIN, PLAIN_SUBJECT
from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.verdicts import OPEN, with_verdicts, without_verdicts
from empath_audit.analyses.ratings.definitions import METRICS as RATING_METRICS
from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.analyses.reweighting import reweighted, sample_design, samples_of, stored_as
from empath_audit.analyses.run import shared_figures, tabulate
from empath_audit.analyses.seam import SharedCounts
from empath_audit.bundles.bounds import as_read
from empath_audit.bundles.counts import COUNTS, NO_PERSON, STAGE_COUNTS, STAGES, VARIABLES, file_of, with_weights
from empath_audit.bundles.design import read_design
from empath_audit.bundles.public.bands import BANDS
from empath_audit.bundles.public.figures import derive
from empath_audit.bundles.public.joint import JOINT
from empath_audit.metrics.counts import AUTOMATIC, Counts, Tally
from empath_audit.metrics.design import UNKNOWN
from empath_audit.metrics.design_ratings import TEXTS
from empath_audit.metrics.divergence import DIVERGENCES
from empath_audit.metrics.results import FIGURES, IDENTITY, with_todays_columns
from empath_audit.metrics.slices import Groups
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


def read_figures(data: bytes) -> pl.DataFrame:
    return _typed(with_todays_columns(as_read(pl.read_csv(io.BytesIO(data), infer_schema=False))), FIGURES)


def read_table(data: bytes, schema: pl.Schema) -> pl.DataFrame:
    cells = pl.read_csv(io.BytesIO(data), infer_schema=False)
    return _typed(cells, with_weights(schema, cells.columns))


def _typed(cells: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return cells.select(
        pl.col(name) == "true" if kind == pl.Boolean else pl.col(name).cast(kind) for name, kind in schema.items()
    )


def from_counts(described: Mapping[str, Any], files: Mapping[str, Path]) -> pl.DataFrame:
    """Every figure that a bundle's counts allow, under the manifest's `design`, as if no rows were clustered."""
    table = read_table(files["counts.csv"].read_bytes(), COUNTS)
    if table.is_empty():
        return FIGURES.to_frame()
    shared = _shared(described, table, files)
    samples = {}
    for name in samples_of(shared.design):
        if path := files.get(file_of(stored_as(name))):
            own = _shared(described, read_table(path.read_bytes(), COUNTS), files)
            design = sample_design(shared.design, shared.counts, shared.slicings)
            weighted = SharedCounts(design, own.counts, own.slicings, selective=own.selective)
            samples[name] = _recounted(weighted, files, partial(stored_as, name))
    return reweighted(shared.design, _recounted(shared, files, str), samples, {})


def _shared(described: Mapping[str, Any], table: pl.DataFrame, files: Mapping[str, Path]) -> SharedCounts:
    written = read_table(csv_bytes(pl.DataFrame({"class": described["classes"]})), pl.Schema({"class": pl.String}))
    codes = {name: index for index, name in enumerate(written["class"])}
    codes |= {NO_PERSON: AUTOMATIC} if described.get("automatic") else {}
    places = table.select("attribute", "group").unique(maintain_order=True)
    slicings, coded = [], []
    for index, ((attribute,), own) in enumerate(places.group_by("attribute", maintain_order=True)):
        names = tuple(own["group"])
        known = np.array([UNKNOWN not in (name or "").split(" & ") for name in names])
        slicings.append(Groups(index, attribute, names, np.arange(len(names)), known, {}))
        coded.append(own.with_row_index("key").with_columns(slicing=index))

    def tallies(named: pl.DataFrame, by: str, variables: tuple[str, ...]) -> dict[str, Tally]:
        cells = named.join(pl.concat(coded), ["attribute", "group"], nulls_equal=True).with_columns(
            pl.col(variables).replace_strict(codes, return_dtype=pl.Int64).fill_null(-1)
        )
        parts = cells.sort("slicing", "key", *variables).partition_by(by, as_dict=True)
        return {name: Tally(variables, own) for (name,), own in parts.items()}

    singles = [own.attribute for own in slicings if own.attribute and " & " not in own.attribute]
    design, units = read_design(described, singles), tallies(table, "unit", VARIABLES)
    counts = Counts(0, 0, units["judgements"], units.get("cases", units["judgements"]))
    if path := files.get(file_of(STAGES)):
        stages = read_table(path.read_bytes(), STAGE_COUNTS)
        counts = replace(counts, funnel=tallies(stages, "subject", ("decision", "outcome")))
    elif design.stages:  # a public version of format 2, which shows no figure of a funnel
        design = replace(design, stages=())
    # The bounds on accuracy are over the mature cases, which the counts do not tell apart.
    return SharedCounts(design, counts, slicings, selective=not design.matures_after)


def _recounted(shared: SharedCounts, files: Mapping[str, Path], named: Callable[[str], str]) -> pl.DataFrame:
    """`named` gives the name that an analysis's own counts are stored under."""
    design = shared.design
    further = [
        figure
        for analysis in ANALYSES
        if analysis.recount and (path := files.get(file_of(named(analysis.name))))
        for figure in analysis.recount.figures(design, read_table(path.read_bytes(), analysis.recount.schema))
    ]
    return tabulate(shared, [*shared_figures(shared), *further])


def from_bands(described: Mapping[str, Any], counts: bytes, step: int) -> pl.DataFrame:
    """Every figure that the counts of a public version allow."""
    table = read_table(counts, BANDS)
    if table.filter((pl.col("at_most") % step > 0) | (pl.col("at_most") - pl.col("at_least") < step - 1)).height:
        raise ValueError("a band is not of this rounding")
    singles = [name for name in table["attribute"].drop_nulls().unique(maintain_order=True) if " & " not in name]
    return derive(read_design(described, singles), table, step)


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
    stated, expected = without_verdicts(stated, limits), without_verdicts(expected, limits)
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
