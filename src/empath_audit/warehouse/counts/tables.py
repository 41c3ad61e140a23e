"""Reduces the `judgements` table to the counts that every figure comes from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import AUTOMATIC, MIN_REVIEWERS, WEIGHT_SUMS, Counts, Tally
from empath_audit.metrics.design import Design
from empath_audit.warehouse.counts.ranking import Scan
from empath_audit.warehouse.counts.slicing import UNIT, group_columns, regroup, roll_up, tally

_DECISIONS = {name: name for name in ("human", "model", "human_initial", "outcome")}
_MODEL_DECISIONS = {name: name for name in ("model", "outcome")}


def count(con: sql.Connection, design: Design) -> Counts:
    """Count the table `judgements`, which is left as it is. The order of its rows does not matter.

    sql/warehouse/window/judgements.sql describes its columns.
    """
    try:
        return _count(con, design)
    finally:
        sql.execute(con, "warehouse/counts/clean_up")


def _count(con: sql.Connection, design: Design) -> Counts:
    reviewers, enough = _reviewers(con, design) if design.has_reviewer else (0, False)
    clusters = ["case_id"] * design.cases_repeat + ["reviewer"] * enough
    cases = "count_case_decisions" if design.cases_repeat else "judgements"
    scans = list(_scans(con, design, cases, clusters))
    # Profiles are the costly part, so one count serves both the decisions and the score against them.
    values = _DECISIONS | ({"human": f"if(automatic, {AUTOMATIC}, human)"} if design.automatic else {})
    banded = next((scan.banded(values) for scan in scans if clusters and "human" in scan.labels), None)
    if banded:
        decisions = regroup(banded, **{name: pl.col(name) for name in _DECISIONS})
    else:
        decisions = tally(con, design, "judgements", values, clusters)
    decisions = _with_mature(con, design, decisions, values)
    judgements = int(decisions.cells.filter(slicing=0)["n"].sum())
    counts = Counts(judgements, judgements, decisions, replace(decisions, profiles={}), reviewers=reviewers)
    if design.stages:
        # A case has a reviewer only once it has passed a model's stage, so reviewers are no clusters of that stage.
        shared = {stage.subject: () for stage in design.stages if stage.by == "model"}
        funnel = {
            subject: tally(
                con, design, "judgements", {"decision": column, "outcome": "outcome"}, shared.get(subject, clusters)
            )
            for subject, column in design.subjects.items()
            if subject not in design.deciders
        }
        for subject, own in funnel.items():
            counted = {"decision": design.subjects[subject], "outcome": "outcome"}
            funnel[subject] = _with_mature(con, design, own, counted)
        counts = replace(counts, funnel=funnel)
    if design.cases_repeat:
        total, inconsistent = fill_cases(con, design)
        by_case = tally(con, design, cases, _MODEL_DECISIONS)
        counts = replace(counts, cases=total, inconsistent_cases=inconsistent, model_decisions=by_case)
    for subject in design.scores:
        counts = _with_bands(con, design, counts, subject, cases if subject == "model" else "judgements")
    group_sizes = decisions.cells.group_by("slicing", "key", maintain_order=True).agg(pl.sum("n"))
    found = []
    for scan in scans:
        if scan.source == "judgements":
            sql.execute(con, "warehouse/counts/clean_up")  # frees the table of cases before the larger queries
        found += scan.rankings(group_sizes, banded if "human" in scan.labels else None)
    return replace(counts, rankings=tuple(found))


def _with_mature(con: sql.Connection, design: Design, counted: Tally, values: Mapping[str, str]) -> Tally:
    if not design.matures_after:
        return counted
    return replace(counted, mature=tally(con, design, "(from judgements where mature)", values, list(counted.profiles)))


def _reviewers(con: sql.Connection, design: Design) -> tuple[int, bool]:
    """How many reviewers there are, and whether that is enough to cluster by."""
    stages = design.stage_columns("human")
    reviewers, judgements, squares = sql.select(con, "warehouse/counts/reviewer_totals", stages=stages).row(0)
    return reviewers, reviewers > 0 and judgements**2 >= MIN_REVIEWERS * squares


def fill_cases(con: sql.Connection, design: Design, further: Sequence[str] = ()) -> tuple[int, int]:
    """Make the view `count_case_decisions`. Returns how many cases there are, and how many contradict themselves."""
    columns = [*group_columns(design), *further, "model", "model_score"]
    sql.execute(con, "warehouse/counts/cases", columns=columns, weighted=design.weighted)
    cases, inconsistent = sql.select(con, "warehouse/counts/case_totals").row(0)
    shape = {"columns": columns, "weighted": design.weighted}
    sql.execute(con, "warehouse/counts/case_decisions", any_differ=inconsistent > 0, **shape)
    return cases, inconsistent


def _with_bands(con: sql.Connection, design: Design, counts: Counts, subject: str, source: str) -> Counts:
    calibration = design.scores[subject].probability and design.has_outcome and design.positive is not None
    agreement = subject == "model" and {"human", "model"} <= set(design.deciders) and not design.weighted
    _fill_bands(con, design, subject, source, calibration=calibration, agreement=agreement and source == "judgements")
    if not design.weighted:
        histogram = sql.select(con, "warehouse/counts/histogram")
        counts = replace(counts, histograms={**counts.histograms, subject: histogram})
    if calibration:
        sums = ("probability", "loss", "loss_squared")
        added = {"sums": (*sums, *WEIGHT_SUMS)} if design.weighted else {"fixed_point": sums}
        table = roll_up(con, design, "count_bands", by=("band", "label"), counts=("n",), pairs=True, **added)
        counts = replace(counts, calibration={**counts.calibration, subject: table})
    if agreement:
        if source != "judgements":
            _fill_bands(con, design, subject, "judgements", calibration=False, agreement=True)
        table = roll_up(con, design, "count_bands", by=("band",), counts=("compared", "agreed"), pairs=False)
        counts = replace(counts, agreement=table)
    return counts


def _fill_bands(
    con: sql.Connection, design: Design, subject: str, source: str, *, calibration: bool, agreement: bool
) -> None:
    score = design.scores[subject]
    params = {"low": float(score.low), "width": float(score.high - score.low) or 1.0, "positive": design.positive}
    sql.execute(
        con,
        "warehouse/counts/score_bands",
        {**params, "unit": UNIT} if calibration and not design.weighted else params,
        source=source,
        score=f"{subject}_score",
        groups=group_columns(design),
        calibration=calibration,
        agreement=agreement,
        weighted=design.weighted,
    )


def _scans(con: sql.Connection, design: Design, cases: str, clusters: Sequence[str]) -> Iterator[Scan]:
    """Every score against the outcome, and the model's against the human decision. A scan of cases comes first."""
    if design.positive is None:
        return
    outcome = ("outcome",) * design.has_outcome
    if "model" in design.scores:
        labels = ("human",) * ("human" in design.deciders)
        if cases == "judgements":
            labels = outcome + labels
        elif outcome:
            yield Scan(con, design, "model", cases, outcome)
        if labels:
            yield Scan(con, design, "model", "judgements", labels, clusters)
    for subject in ("human", "human_initial"):
        if subject in design.scores and outcome:
            yield Scan(con, design, subject, "judgements", outcome, clusters)
