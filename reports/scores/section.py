"""How well scores rank cases, and whether they mean what they say."""

from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.metrics.design import Role
from empath_audit.prose import band, percent
from empath_audit.reports.blocks import (
    OBSERVED_ONLY,
    Block,
    Cell,
    Chart,
    Omission,
    Panel,
    Section,
    Table,
    cell,
    count,
    grid,
    listing,
    notes,
    words,
)
from empath_audit.reports.blocks.omissions import lacking, no_rows, withheld
from empath_audit.reports.evidence import LABELS, SCORES, Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.scores import charts
from empath_audit.reports.weights import unweighted

_READ_AT = (0.05, 0.1, 0.25, 0.5)  # false-positive rates at which the table reads each curve
_MIRRORS = " Against the human decision, a high curve means that the score ranks cases as people do, right or wrong."
_CHOOSE_A_POINT = "Check that the threshold in use gives the balance between the two errors that you can defend."
_AGAINST_PEOPLE = (
    "If people's marker lies clearly above the model's curve, ask what they use that the score lacks. If it lies "
    "clearly below, some threshold on the score would have made fewer errors of both kinds."
)


def ranking(evidence: Evidence) -> Section | None:
    if evidence.design.ratings:  # they have no score
        return None
    title, table = "How well the score ranks cases", evidence.detail(ScoreTables).roc
    if omission := _no_scores(evidence, "ROC curves", "the score's ranking of cases"):
        return Section("ranking", title, [omission])
    curves: dict[Any, pl.DataFrame] = table.partition_by("subject", "against", as_dict=True)
    blocks: list[Block] = [_roc_chart(evidence, curves)] if curves else []
    wanted: list[tuple[str, str, tuple[Role, ...]]] = [
        ("the ROC curve against the outcome", "outcomes", ("outcome", "positive")),
        ("the ROC curve against the human decision", "human decisions", ("human", "positive", "score")),
    ]
    for what, needed, needs in wanted:
        if needs[0] not in table["against"]:
            why = f"It needs scored rows with positive {needed} and with others."
            blocks.append(lacking(evidence, what, *needs) or Omission(what, why))
    return Section("ranking", title, blocks)


def _no_scores(evidence: Evidence, lacked: str, hidden: str) -> Omission | None:
    if not evidence.design.scores:
        return lacking(evidence, lacked, "score")
    return withheld(hidden) if evidence.content.protected else None


def _roc_chart(evidence: Evidence, curves: dict[tuple[str, str], pl.DataFrame]) -> Chart:
    get = evidence.figures.get
    aucs = {
        (subject, against): get("auc", subject) if against == "outcome" else get("auc_against_human", "pair")
        for subject, against in curves
    }
    referred = evidence.design.automatic  # people's point is then of other cases than the model's curve
    rates = [(get("fpr", own), get("tpr", own)) for own in evidence.deciders if own == "model" or not referred]
    points = [(fpr, tpr) for fpr, tpr in rates if fpr.known and tpr.known]
    axes = {
        "outcome": (f"Wrongly chose {evidence.positive}", f"Rightly chose {evidence.positive}"),
        "human": (
            f"Flagged, where people chose {evidence.negative}",
            f"Flagged, where people chose {evidence.positive}",
        ),
    }
    panels = []
    for against, title in (("outcome", "Against the outcome"), ("human", "Against the human decision")):
        own = {subject: rows for (subject, label), rows in curves.items() if label == against}
        if own:
            svg = charts.roc(own, points if against == "outcome" else [], axes[against])
            areas = "; ".join(f"{SCORES[subject].lower()}, {aucs[subject, against].stated}" for subject in own)
            alt = f"ROC curve {title.lower()}. Area under the curve: {areas}."
            panels.append(Panel(title + _observed(evidence) * (against == "outcome"), svg, alt))
    tables = [_curve_table(curves, aucs)]
    if points and any(against == "outcome" for _, against in curves):
        rows = [(LABELS[fpr.subject], [fpr, tpr]) for fpr, tpr in points]
        tables.append(grid("Where the actual decisions lie", ["Decisions of", *axes["outcome"]], rows))
    return Chart(
        "ROC curves",
        f"What would happen at each possible threshold, if scores above it were flagged as {evidence.positive}.",
        "The nearer a curve comes to the top left corner, the better the score sorts cases; the dotted line is chance."
        + " Markers are the decisions actually made." * bool(points)
        + _MIRRORS * (("model", "human") in curves)
        + " A curve that involves people is on referred cases only, so do not compare it with the others."
        * (referred and set(curves) != {("model", "outcome")}),
        _AGAINST_PEOPLE if any(fpr.subject == "human" for fpr, _ in points) else _CHOOSE_A_POINT,
        panels,
        tables,
    )


def _curve_table(curves: dict[tuple[str, str], pl.DataFrame], aucs: dict[tuple[str, str], Figure]) -> Table:
    rows = [
        [
            words(f"{SCORES[subject]} against the {'outcome' if against == 'outcome' else 'human decision'}"),
            cell(aucs[subject, against]),
            *(Cell(percent(float(height))) for height in np.interp(_READ_AT, curve["fpr"], curve["tpr"])),
        ]
        for (subject, against), curve in curves.items()
    ]
    remark = "AUC is the area under the curve: 0.5 is chance and 1 is perfect. Heights are read from the drawn curve."
    columns = ["Curve", "AUC", *(f"Height at {rate:.0%}" for rate in _READ_AT)]
    return Table("The curves in numbers", columns, rows, [remark, *notes(aucs.values())])


def calibration(evidence: Evidence) -> Section | None:
    if evidence.design.ratings:
        return None
    title, what = "What the score means", "the reliability diagram and the score histogram"
    if omission := _no_scores(evidence, what, "the spread and calibration of scores"):
        return Section("calibration", title, [omission])
    subjects = [subject for subject in SCORES if subject in evidence.design.scores]
    return Section("calibration", title, [block for subject in subjects for block in _score(evidence, subject)])


def _score(evidence: Evidence, subject: str) -> list[Block]:
    name = SCORES[subject]
    counts = evidence.detail(ScoreTables).score_histogram.filter(pl.col("n").ne_missing(0), subject=subject)
    weighted = evidence.design.weighted or (subject != "model" and evidence.design.reweights("human"))
    if counts.is_empty() and not weighted:
        return [no_rows(f"the charts of the {name.lower()}", "that score")]
    bins = evidence.detail(ScoreTables).reliability.filter(subject=subject).drop_nulls(["n", "mean_score", "observed"])
    lacked: list[Block] = [unweighted(evidence, f"the histogram of the {name.lower()}")] * weighted
    drawn = [] if weighted else [_histogram(evidence, counts)]
    panels, tables = [panel for panel, _ in drawn], [table for _, table in drawn]
    spread = "In the histogram, a useful score puts the two outcomes at opposite ends."
    spread *= evidence.design.has_outcome and not (weighted or evidence.design.reweights("outcome"))
    if bins.is_empty():
        reading = f"Each bar counts the rows in one band of scores. {spread}"
        action = "If many scores crowd around the threshold, small changes to it will move many decisions."
        chart = Chart(name, "How the scores are spread.", reading, action, panels, tables)
        return [*(lacked or [chart]), _no_reliability(evidence, subject)]
    figures = [evidence.figures.get(metric, subject) for metric in ("ece", "brier")]
    label = f"Share where {evidence.positive} was right"
    svg = charts.reliability(subject, bins, label, evidence.design.min_group)
    alt = f"Reliability diagram of the {name.lower()}. {figures[0].title}: {figures[0].stated}."
    return [
        Chart(
            name,
            "Whether the score can be taken as a probability" + ", and how the scores are spread" * bool(drawn) + ".",
            f"Of the cases given a 70% chance, {evidence.positive} should be right for about 70%. Markers above the "
            f"dotted line mean that the score is too low there, and markers below it, too high. {spread}",
            "If markers sit clearly off the line, have the score recalibrated before anyone reads it as a chance.",
            [Panel("Reliability diagram" + _observed(evidence), svg, alt), *panels],
            [
                listing("Calibration", figures),
                _reliability_table(evidence, bins, label),
                *tables,
            ],
        ),
        *lacked,
    ]


def _no_reliability(evidence: Evidence, subject: str) -> Omission:
    what = "the reliability diagram, Brier score and calibration error"
    if not evidence.design.scores[subject].probability:
        why = "The score was not treated as a probability, and a rank or a decile makes no claim that could be checked."
        return Omission(what, why, "If it is a probability, set its `range` and `probability: true`.")
    return lacking(evidence, what, "outcome") or no_rows(what, "both a score and an outcome")


def _reliability_table(evidence: Evidence, bins: pl.DataFrame, label: str) -> Table:
    rows = []
    for row in bins.iter_rows(named=True):
        status = "ok" if row["n"] >= evidence.design.min_group else "small_sample"
        ends = {end: row[end] for end in ("ci_low", "ci_high")}
        observed = Figure("selection_rate", row["subject"], value=row["observed"], status=status, **ends)
        chance = Cell(percent(row["mean_score"]))
        rows.append([words(band(row["low"], row["high"])), count(row["n"]), chance, cell(observed)])
    columns = ["Chance given", "Rows", "Average chance given", label]
    return Table("Chance given and what happened" + _observed(evidence), columns, rows)


def _histogram(evidence: Evidence, counts: pl.DataFrame) -> tuple[Panel, Table]:
    bands: list[tuple[float, float]] = counts.select("low", "high").unique().sort("low", "high").rows()
    found = {
        (low, high, positive): n for low, high, positive, n in counts.select("low", "high", "positive", "n").rows()
    }
    labels: dict[bool | None, str] = {None: "Rows"}
    if evidence.design.has_outcome:
        other = evidence.negative if len(evidence.design.classes) == 2 else "Other"
        labels = {True: evidence.positive, False: other, None: "No outcome"}
    stacks = [(label, [found.get((*ends, outcome), 0) for ends in bands]) for outcome, label in labels.items()]
    drawn = [(label, [n or 0 for n in ns]) for label, ns in stacks]  # a withheld count has no bar
    totals = [sum(column) for column in zip(*(ns for _, ns in drawn), strict=True)]
    alt = f"Histogram of {sum(totals):,} scores. The fullest band is {band(*bands[totals.index(max(totals))])}."
    title = "Scores, by the decision that was right" if evidence.design.has_outcome else "Scores"
    rows = [[words(band(*ends)), *(count(ns[index]) for _, ns in stacks)] for index, ends in enumerate(bands)]
    svg = charts.histogram(bands, drawn)
    return Panel(title, svg, alt), Table(title, ["Score", *labels.values()], rows, dense=True)


def _observed(evidence: Evidence) -> str:
    return f" {OBSERVED_ONLY} observed outcomes only" if evidence.results.selection else ""
