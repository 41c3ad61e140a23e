"""The rule's three tables for one measure: by sex, by race/ethnicity and by both."""

from collections.abc import Sequence
from dataclasses import fields

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import amount, percent, quoted
from empath_audit.reports.blocks import Cell, Table, count, words
from empath_audit.reports.exports.nyc.counts import TABLES
from empath_audit.reports.figures import Figure

WHOSE = {"model": "the tool", "human": "the final human decision"}
_SCREEN = 0.8  # rounding never moves a ratio onto four-fifths
_HEADS = {"selection": ("Selected", "Selection rate"), "scoring": ("Above the median", "Scoring rate")}
_FIELDS = [field.name for field in fields(Figure) if field.name != "limit"]


def tables(counts: pl.DataFrame, figures: pl.DataFrame) -> list[Table]:
    """From the rows of one measure and class. The first subject is the one audited; a second stands beside it."""
    return [_table(name, counts.filter(table=name), figures.filter(attribute=name)) for name in TABLES]


def _table(name: str, counts: pl.DataFrame, figures: pl.DataFrame) -> Table:
    first, *others = subjects = counts["subject"].unique(maintain_order=True).to_list()
    measure, selected_as = counts.select("measure", "selected_as").row(0)
    found = [Figure(**row) for row in figures.select(_FIELDS).to_dicts()]
    excluded = set(counts.filter("excluded").select("subject", "category").rows())
    rows = []
    for category in TABLES[name]:
        rate, ratio = _pair(found, first, category)
        row = [
            words(category.replace(" & ", ", ")),
            count(rate.n),
            count(rate.events),
            _rate(rate),
            _ratio(ratio, excluded),
        ]
        for subject in others:
            rate, ratio = _pair(found, subject, category)
            row += [_rate(rate, f"{rate.events:,} of {rate.n:,}"), _ratio(ratio, excluded)]
        rows.append(row)
    unknown = dict(counts.filter(category=UNKNOWN).select("subject", "n").rows())
    omitted = "; ".join(f"{unknown[subject]:,} for {WHOSE[subject]}" for subject in subjects)
    events, rate_head = _HEADS[measure]
    notes = [
        f"People left out because their {name.replace(' & ', ' or ')} is unknown: "
        f"{omitted if len(set(unknown.values())) > 1 else format(unknown[first], ',')}.",
        f"Under each {rate_head.lower()} and ratio is its 95% interval. Significant: that interval ends below 1.",
        *dict.fromkeys(f"{_ratio(each, excluded).text.capitalize()}: {each.reason}." for each in found if each.reason),
    ]
    return Table(
        f"{rate_head}s of {WHOSE[first]}, by {name.replace(' & ', ' and ')}"
        + f": {quoted(selected_as)}" * bool(selected_as),
        ["Category", "Applicants", events, rate_head, "Impact ratio", *["Human rate", "Human ratio"] * len(others)],
        rows,
        notes,
        dense=bool(others),
    )


def _pair(found: Sequence[Figure], subject: str, category: str) -> list[Figure]:
    """The rate, then the ratio."""
    return [figure for figure in found if (figure.subject, figure.group) == (subject, category)]


def _rate(rate: Figure, detail: str = "") -> Cell:
    if not rate.known:
        return Cell("undefined", state="undefined")
    detail = detail or f"{percent(rate.low)} to {percent(rate.high)}"
    return Cell(percent(rate.point), (detail.replace(" ", "\N{NO-BREAK SPACE}"),), figure=rate)


def _ratio(ratio: Figure, excluded: set[tuple[str, str]]) -> Cell:
    if not ratio.known:
        return Cell("excluded" if (ratio.subject, ratio.group) in excluded else "undefined", state="undefined")
    value, low, high = (
        f"{end:.3f}" if end in (0, 1) else amount(end, "number", limit=_SCREEN)
        for end in (ratio.point, ratio.low, ratio.high)
    )
    interval = f"{low} to {high}".replace(" ", "\N{NO-BREAK SPACE}")
    return Cell(value, (interval, *["significant"] * (ratio.high < 1)), figure=ratio)
