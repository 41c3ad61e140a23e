"""Every figure of a public version, from its banded counts alone. `verify` works them out in the same way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.bundles.public import comparisons, joint
from empath_audit.bundles.public.adjusted import adjusted
from empath_audit.bundles.public.bands import OF_LEAD, OF_RATE, TOO_SMALL, UNCOMPARED
from empath_audit.bundles.public.rates import BandedRate
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet, to_frame
from empath_audit.metrics.results import FIGURES, IDENTITY, LEFT_OPEN
from empath_audit.metrics.selection import BOUNDS
from empath_audit.stats.intervals import ALPHA

OPEN_VERDICTS = ("insufficient_evidence", "inconclusive")
#: The gap in each rate, where it is not named after it.
_GAPS = {"unreviewed_unfavourable_share": "unreviewed_unfavourable_gap", "drop_out_rate": "drop_out_gap"}

Rates = Mapping[str, Sequence[BandedRate]]  # by metric: of all cases first, then of each stratum


def derive(design: Design, counts: pl.DataFrame, step: int) -> pl.DataFrame:
    """Rows of metrics.csv. Some may be of a kind that the audit does not report."""
    counts = counts.with_columns(pl.col("at_most").fill_null(step))
    rates: dict[tuple[str, str | None], dict[str, list[BandedRate]]] = defaultdict(lambda: defaultdict(list))
    for (metric, subject, attribute, _), rows in _tables(counts, OF_RATE, "subject", "attribute", "stratum").items():
        rates[subject, attribute][metric].append(BandedRate.of(rows, design.min_group))
    figures = [figure for own in rates.values() for figure in _of_rates(design, own)]
    for (_, subject, attribute), rows in _tables(counts, (UNCOMPARED,), "subject", "attribute").items():
        raw, *strata = sorted(rates[subject, attribute]["favourable_rate"], key=lambda own: own.stratum is not None)
        figures += (_judged(design, figure) for figure in adjusted(raw, strata, rows))
    figures += _of_pair(design, counts, rates)
    table = to_frame(figures, DEFINITIONS, min_group=design.min_group, selective=False)
    return withheld(table, pl.col("reason").eq_missing(TOO_SMALL), pl.col("reason"))


def withheld(figures: pl.DataFrame, which: pl.Expr, reason: pl.Expr) -> pl.DataFrame:
    return figures.with_columns(
        *(pl.when(~which).then(name) for name in FIGURES if name not in (*IDENTITY, "status", "reason")),
        status=pl.when(which).then(pl.lit("withheld")).otherwise("status"),
        reason=pl.when(which).then(reason).otherwise("reason"),
    )


def _tables(counts: pl.DataFrame, parts: Sequence[str], *by: str) -> dict[tuple[str, ...], pl.DataFrame]:
    return counts.filter(pl.col("part").is_in(parts)).partition_by("metric", *by, as_dict=True)


def _of_rates(design: Design, rates: Rates) -> Iterator[FigureSet]:
    """Of one subject, by one attribute."""
    yield from (rate.figure(metric) for metric, own in rates.items() for rate in own)
    if next(iter(rates.values()))[0].attribute is None:
        return
    decisive = {metric: [rate.inside_out() for rate in own] for metric, own in rates.items()}
    for figure, best in zip(_compared(rates), _compared(decisive), strict=True):
        figure = _judged(design, figure)
        yield _marked(figure, _judged(design, best)) if figure.verdict else figure
    for rate in rates.get("favourable_rate", ()):
        yield from comparisons.against_reference(rate)


def _compared(rates: Rates) -> Iterator[FigureSet]:
    pooled = {metric: rate for metric, own in rates.items() for rate in own if rate.stratum is None}
    for metric, rate in pooled.items():
        if (name := _GAPS.get(metric, f"{metric}_gap")) in DEFINITIONS:
            yield comparisons.gap(name, rate)
    if "tpr" in pooled and "fpr" in pooled:
        yield comparisons.equalized_odds_gap(pooled["tpr"], pooled["fpr"])
    favourable = rates.get("favourable_rate", ())
    strata = sum(own.stratum is not None and len(own.possible) > 1 for own in favourable)
    for rate in favourable:
        yield from comparisons.impact_ratios(rate, ALPHA / max(strata, 1) if rate.stratum else ALPHA)


def _judged(design: Design, figure: FigureSet) -> FigureSet:
    return LimitBook.of_design(design).screened(figure)


def _marked(figure: FigureSet, best: FigureSet) -> FigureSet:
    """Says where counts within the same bands could have given a verdict. That too follows from the bands alone."""
    notes = figure.note or [None] * len(figure.groups)
    said = [
        f"{note or ''} {LEFT_OPEN}".strip() if own in OPEN_VERDICTS and other not in OPEN_VERDICTS else note
        for note, own, other in zip(notes, figure.verdict or (), best.verdict or (), strict=True)
    ]
    return replace(figure, note=said)


def _of_pair(
    design: Design, counts: pl.DataFrame, rates: Mapping[tuple[str, str | None], Rates]
) -> Iterator[FigureSet]:
    leads = {place: joint.lead(place[0], rows) for place, rows in _tables(counts, OF_LEAD, "attribute").items()}
    for (metric, attribute), figure in leads.items():
        if metric != "accuracy_difference":
            yield figure
            continue
        yield joint.with_winner(figure, *(leads.get((end, attribute), figure) for end in BOUNDS))
        if attribute is None:
            accuracies = {
                name: [rates[subject, name]["complete_accuracy"][0] for subject in ("human", "model")]
                for (who, name), own in rates.items()
                if name and who == "human" and "complete_accuracy" in own
            }
            yield from joint.empathy_figures(figure, accuracies, [own.name for own in design.attributes])
    tables = counts.filter(pl.col("metric").is_in(list(joint.JOINT)))
    for (table, *_), rows in tables.partition_by("metric", "attribute", "group", as_dict=True).items():
        yield from joint.joint_figures(table, rows, len(design.classes), divergences=design.ratings is None)
