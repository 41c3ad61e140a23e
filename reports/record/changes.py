"""What a revision changes, and why."""

from dataclasses import replace
from typing import Any

import polars as pl

from empath_audit.analyses.patterns.rules import Search
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.thresholds.study import Study
from empath_audit.prose import ROUNDING_NOISE, counted, measure
from empath_audit.reports.blocks import Cell, Points, Section, Table, Text, cell, notes, number, words
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.figures import Figure

MOST_FIGURES = 15

_IDENTITY = ("metric", "subject", "attribute", "group")
_COMPARED = ("value", "ci_low", "ci_high", "n", "status", "verdict")


def section(evidence: Evidence) -> Section | None:
    restatement = evidence.content.restatement
    if restatement is None:
        return None
    moved, previous = restatement.moved, restatement.previous
    new_verdict = pl.col("verdict").ne_missing(pl.col("verdict_before"))
    opening = f"This revision takes the place of {previous}. " + (
        f"It changes {counted(moved.height, 'figure')} and {counted(moved.filter(new_verdict).height, 'verdict')}."
        if moved.height
        else "Its values, intervals and verdicts are the same."
        + " Its patterns may differ: compare the two revisions' patterns.json." * bool(evidence.results.detail(Search))
        + " Its proposed cuts may differ: compare their thresholds.json." * bool(evidence.results.detail(Study))
    )
    size = (pl.col("value") - pl.col("value_before")).abs()
    ranked = moved.filter(pl.col("metric").is_in(list(DEFINITIONS))).sort(
        ~(new_verdict & pl.any_horizontal(pl.col("verdict", "verdict_before").eq_missing("breach"))),
        ~new_verdict,
        size.fill_null(1) < ROUNDING_NOISE,
        pl.col("stratum").is_not_null(),
        pl.col("attribute").is_not_null(),
        -size.fill_null(0),
        maintain_order=True,
    )
    why = Points("Why", [("", reason) for reason in restatement.reasons])
    tables = [_table(evidence, ranked, previous)] if ranked.height else []
    return Section("changes", "What changed and why", [Text(opening), why, *tables])


def _table(evidence: Evidence, ranked: pl.DataFrame, previous: str) -> Table:
    rows, shown = [], []
    for row in ranked.head(MOST_FIGURES).iter_rows(named=True):
        before, after = (_figure(evidence, row, suffix) for suffix in ("_before", ""))
        whose = LABELS.get(after.subject, "People and model")
        group = ": ".join(filter(None, (after.attribute, after.group)))
        about = ", ".join(filter(None, (whose, row["construct"], group, row["stratum"] and f"in {row['stratum']}")))
        earlier = replace(_cell(before), figure=None)  # it is no row of this revision's metrics.csv
        rows.append([words(after.title, about), earlier, _cell(after), _change(before, after)])
        shown += [before, after]
    cut = (
        f"{len(rows)} of {ranked.height:,} are shown: changed verdicts, then figures for everyone, then the largest "
        "moves. Compare the two revisions' metrics.csv for the rest."
    )
    columns = ["Figure", f"In {previous}", "Now", "Change"]
    return Table("Figures that changed", columns, rows, [cut] * (ranked.height > len(rows)) + notes(shown))


def _figure(evidence: Evidence, row: dict[str, Any], suffix: str) -> Figure:
    """It carries no limit, since the earlier revision's may have been another."""
    given: dict[str, Any] = {name: row[name] for name in _IDENTITY}
    if "withheld" in (row["status"], row["status_before"]):
        return Figure(**given, status="withheld")
    given["observed_only"] = evidence.figures.get(**given).observed_only
    given |= {name: row[name + suffix] for name in _COMPARED}
    given["status"] = given["status"] or "absent"
    return Figure(**given, construct=row["construct"], stratum=row["stratum"])


def _cell(figure: Figure) -> Cell:
    if figure.status == "absent":
        return Cell("not reported", state="undefined")
    return cell(figure, (figure.verdict or "").replace("_", " "))


def _change(before: Figure, after: Figure) -> Cell:
    if not (before.known and after.known):
        return Cell("")
    change = after.point - before.point
    unit = "points" if after.unit == "share" else after.unit
    return replace(number(change, unit), text="+" * (change > ROUNDING_NOISE) + measure(change, unit))
