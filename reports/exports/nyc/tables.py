"""The rule's three tables for one measure: by sex, by race/ethnicity and by both."""

from dataclasses import replace
from decimal import Decimal

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import percent, quoted, rounded
from empath_audit.reports.blocks import Cell, Table, count, number, unbroken, words
from empath_audit.reports.exports.nyc.counts import TABLES
from empath_audit.reports.figures import Figure, read_figures

WHOSE = {"model": "the tool", "human": "the final human decision"}
_SCREEN = 0.8  # rounding never moves a ratio onto four-fifths
_HEADS = {"selection": ("Selected", "Selection rate"), "scoring": ("Above the median", "Scoring rate")}


def tables(counts: pl.DataFrame, figures: pl.DataFrame) -> list[Table]:
    """From the rows of one measure and class. The first subject is the one audited; a second stands beside it."""
    return [_table(name, counts.filter(table=name), figures.filter(attribute=name)) for name in TABLES]


def _table(name: str, counts: pl.DataFrame, figures: pl.DataFrame) -> Table:
    first, *others = subjects = counts["subject"].unique(maintain_order=True).to_list()
    measure, selected_as = counts.select("measure", "selected_as").row(0)
    found = read_figures(figures)  # each category's rate, then its ratio
    excluded = set(counts.filter("excluded").select("subject", "category").rows())
    rates, ratios = ({(each.subject, each.group): each for each in own} for own in (found[::2], found[1::2]))
    rows = []
    for category in TABLES[name]:
        rate, ratio = rates[first, category], ratios[first, category]
        row = [words(category.replace(" & ", ", ")), count(rate.n), count(rate.events)]
        row += [_rate(rate), _ratio(ratio, excluded)]
        for subject in others:
            rate, ratio = rates[subject, category], ratios[subject, category]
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


def _rate(rate: Figure, detail: str = "") -> Cell:
    if not rate.known:
        return Cell("undefined", state="undefined")
    if detail:
        return replace(number(rate.point, "share", unbroken(detail)), figure=rate)
    interval = f"{percent(rate.low)} to {percent(rate.high)}"
    return replace(number(rate.point, "share"), figure=rate, precision=unbroken(interval))


def _ratio(ratio: Figure, excluded: set[tuple[str, str]]) -> Cell:
    if not ratio.known:
        return Cell("excluded" if (ratio.subject, ratio.group) in excluded else "undefined", state="undefined")
    value, low, high = (
        Decimal(f"{end:.3f}") if end in (0, 1) else rounded(end, "number", limit=_SCREEN)
        for end in (ratio.point, ratio.low, ratio.high)
    )
    details, interval = ("significant",) * (ratio.high < 1), unbroken(f"{low:f} to {high:f}")
    return Cell(f"{value:f}", details, figure=ratio, digits=value, precision=interval)
