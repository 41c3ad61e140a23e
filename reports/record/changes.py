"""What a revision changes, and why."""

from dataclasses import replace
from typing import Any

import polars as pl

from empath_audit.analyses.limits.book import screens_groups
from empath_audit.analyses.patterns.rules import Search
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.thresholds.study import Study
from empath_audit.metrics.design import FINAL
from empath_audit.metrics.design_ratings import TEXTS
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.prose import ROUNDING_NOISE, counted, listed, measure
from empath_audit.reports.blocks import Block, Cell, Points, Section, Table, Text, cell, notes, number, words
from empath_audit.reports.evidence import LABELS, ON_TEXTS, Evidence
from empath_audit.reports.fairness.ends import told
from empath_audit.reports.figures import Figure

MOST_FIGURES = 15  # besides breaches and headline figures, which are never cut
OTHERS = "Other figures that changed"

_RATIOS = ("impact_ratio", "adjusted_ratio")
_HEADLINES = (
    *_RATIOS,
    *("favourable_rate", "selection_rate", "accuracy", "accuracy_difference", "agreement", "override_accuracy"),
    *("automatic_share", "weighted_kappa", "mae"),
)
_BREACH = pl.col("verdict").eq_missing("breach")
_NEW_VERDICT = pl.col("verdict").ne_missing(pl.col("verdict_before"))
_SIZE = (pl.col("value") - pl.col("value_before")).abs()
_IDENTITY = ("metric", "subject", "attribute", "group")
_COMPARED = ("value", "ci_low", "ci_high", "n", "status", "verdict")


def section(evidence: Evidence) -> Section | None:
    restatement = evidence.content.restatement
    if restatement is None:
        return None
    moved, previous = restatement.moved, restatement.previous
    ranked = moved.filter(pl.col("metric").is_in(list(DEFINITIONS))).sort(
        ~_NEW_VERDICT,
        _SIZE.fill_null(1) < ROUNDING_NOISE,
        pl.col("stratum").is_not_null(),
        pl.col("attribute").is_not_null(),
        -_SIZE.fill_null(0),
        maintain_order=True,
    )
    turned, headline = _turned(evidence), _headline(evidence)
    breaches = ranked.filter(turned).sort(
        ~_BREACH, pl.col("attribute").is_in(list(evidence.pairs)), pl.col("group").is_not_null(), maintain_order=True
    )
    headlines = ranked.filter(headline).sort(
        pl.col("metric").replace_strict(_HEADLINES, range(len(_HEADLINES)), default=None),
        "construct",
        "attribute",
        "subject",
    )
    others = ranked.filter(~turned, ~headline)
    cut = (
        f"{MOST_FIGURES} of {others.height:,} are shown: changed verdicts, then figures for everyone, then the largest "
        "moves. The rest can be found from the two revisions' metrics.csv."
    )
    blocks: list[Block] = [
        Text(f"This revision takes the place of {previous}. {_opening(evidence, moved, breaches)}"),
        _table(evidence, "Breaches revealed or gone", breaches, previous),
        _table(evidence, "Headline figures that changed", headlines, previous),
        Points("Why", [("", reason) for reason in restatement.reasons]),
        _table(
            evidence,
            OTHERS,
            others.head(MOST_FIGURES),
            previous,
            *[cut] * (others.height > MOST_FIGURES),
        ),
    ]
    return Section("changes", "What changed and why", [own for own in blocks if not isinstance(own, Table) or own.rows])


def _turned(evidence: Evidence) -> pl.Expr:
    """Into a breach or out of one. As for alerts, a first opinion does not count, nor do outcomes that are not ripe."""
    unripe = [name for name, own in DEFINITIONS.items() if evidence.design.unripe and rests_on_outcomes(name, own)]
    return (
        (pl.col("verdict_before").eq_missing("breach") != _BREACH)
        & ~pl.any_horizontal(pl.col("status", "status_before").eq_missing("withheld"))
        & (pl.col("subject") != "human_initial")
        & ~pl.col("metric").is_in(unripe)
    )


def _headline(evidence: Evidence) -> pl.Expr:
    """For everyone, and each attribute's lowest ratio."""
    repeated = ["selection_rate"] * bool(evidence.favourable)
    ratio = pl.col("metric").is_in(_RATIOS) & pl.col("attribute").is_in(evidence.attributes)
    return (
        pl.col("metric").is_in([name for name in _HEADLINES if name not in repeated])
        & pl.col("subject").is_in([FINAL, "human", "model", "pair"])
        & pl.all_horizontal(pl.col("group", "stratum").is_null())
        & (pl.col("attribute").is_null() | ratio)
    )


def _opening(evidence: Evidence, moved: pl.DataFrame, breaches: pl.DataFrame) -> str:
    if moved.is_empty():
        return (
            "Its values, intervals and verdicts are the same."
            + " Its patterns may differ: compare the two revisions' patterns.json."
            * bool(evidence.results.detail(Search))
            + " Its proposed cuts may differ: compare their thresholds.json." * bool(evidence.results.detail(Study))
        )
    turns = [
        f"{lead} by {listed(list(dict.fromkeys(own['attribute'])))}: {counted(own.height, 'figure')} {verb}."
        for lead, verb, own in (
            ("It reveals a breach", "now clearly past a limit", breaches.filter(_BREACH)),
            ("A breach is gone", "no longer clearly past a limit", breaches.filter(~_BREACH)),
        )
        if own.height
    ]
    verdicts = counted(moved.filter(_NEW_VERDICT).height, "verdict")
    extent = f"It changes {counted(moved.height, 'figure')} and {verdicts}."
    return " ".join(
        [*(turns or ["No breach is revealed, and none is gone."] * (not evidence.content.protected)), extent]
    )


def _table(evidence: Evidence, caption: str, moved: pl.DataFrame, previous: str, *remarks: str) -> Table:
    rows, shown = [], []
    for row in moved.iter_rows(named=True):
        before, after = (_figure(evidence, row, suffix) for suffix in ("_before", ""))
        origin, _, subject = after.subject.rpartition(TEXTS)
        whose = LABELS.get(subject, "People and model") + evidence.scope(subject) + ON_TEXTS.get(origin, "")
        group = ": ".join(filter(None, (after.attribute, after.group)))
        about = ", ".join(filter(None, (whose, row["construct"], group, row["stratum"] and f"in {row['stratum']}")))
        earlier = replace(_cell(before), figure=None)  # it is no row of this revision's metrics.csv
        rows.append([words(after.title, about), earlier, _cell(after, _whom(evidence, after)), _change(before, after)])
        shown += [before, after]
    return Table(caption, ["Figure", f"In {previous}", "Now", "Change"], rows, [*remarks, *notes(shown)])


def _whom(evidence: Evidence, figure: Figure) -> str:
    """Who is worse off, for a breach across an attribute's groups."""
    if figure.verdict != "breach" or figure.group or figure.stratum or figure.construct:
        return ""
    if not screens_groups(figure.metric):
        return ""
    return told(
        evidence.design, evidence.figures, evidence.figures.get(figure.metric, figure.subject, figure.attribute)
    )


def _figure(evidence: Evidence, row: dict[str, Any], suffix: str) -> Figure:
    """It carries no limit, since the earlier revision's may have been another."""
    given: dict[str, Any] = {name: row[name] for name in _IDENTITY}
    if "withheld" in (row["status"], row["status_before"]):
        return Figure(**given, status="withheld")
    given["observed_only"] = evidence.figures.get(**given).observed_only
    given |= {name: row[name + suffix] for name in _COMPARED}
    given["status"] = given["status"] or "absent"
    return Figure(**given, construct=row["construct"], stratum=row["stratum"])


def _cell(figure: Figure, *details: str) -> Cell:
    if figure.status == "absent":
        return Cell("not reported", state="undefined")
    return cell(figure, *details, (figure.verdict or "").replace("_", " "))


def _change(before: Figure, after: Figure) -> Cell:
    if not (before.known and after.known):
        return Cell("")
    change = after.point - before.point
    unit = "points" if after.unit == "share" else after.unit
    return replace(number(change, unit), text="+" * (change > ROUNDING_NOISE) + measure(change, unit))
