"""Counts of traces and influence in, figures out."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl

from empath_audit.analyses.traces.alpha import alpha_figure
from empath_audit.analyses.traces.bands import Bands
from empath_audit.analyses.traces.counting import Drift, Mean, TraceCounts
from empath_audit.analyses.traces.differences import agreement_difference
from empath_audit.analyses.traces.influence import ONE_DECISION_OBSERVED, one_decision_observed
from empath_audit.analyses.traces.reviewers import leniency_spread
from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.rates import NO_PAIRED_ROWS, Rate
from empath_audit.metrics.slices import Cells, Groups, all_groups, column
from empath_audit.stats.arrays import ratio
from empath_audit.stats.intervals import bounded_mean_interval, rate_interval

_ARMS = {
    True: "The settings declare that advice was shown at random, so this is its effect.",
    False: "The split is not declared random, so the cases themselves may explain this.",
}
_KINDS = {
    "model": "the model's decision",
    "score_band": "its score",
    "outcome": "the outcome",
    "agreed_at_first": "whether the first decision matched the model's",
    "shown": "whether advice was shown",
}


def trace_figures(design: Design, counts: Counts, traces: TraceCounts) -> Iterator[FigureSet]:
    if not counts.judgements:
        return
    slicings = all_groups(design, counts.decisions.cells)
    overall = slicings[0]
    for bands, banded in traces.banded:
        yield from _by_band(design, bands, banded)
    if traces.reviews and traces.review_times is not None:
        hidden = one_decision_observed(design, Cells(overall, counts.decisions))
        yield from _review_times(design, Cells(overall, traces.reviews), traces.review_times, hidden=hidden)
    for subject, mean in traces.overconfidence.items():
        half = _mean("overconfidence", subject, overall, mean, "No row has a decision, its confidence and an outcome.")
        yield replace(half, value=2 * half.value - 1, low=2 * half.low - 1, high=2 * half.high - 1)
    if traces.ratings is not None and design.ratings is None:  # on a scale, alpha is taken over the whole of it
        ratings = traces.ratings.to_numpy().astype(np.int64)
        yield alpha_figure(ratings[:, :-1], ratings[:, -1])
    if traces.leniency is not None:
        yield leniency_spread(traces.leniency)
    for groups in slicings:
        if traces.weight_of_advice:
            why = "No row has all three scores, with the first one different from the model's."
            yield _mean("weight_of_advice", "pair", groups, traces.weight_of_advice, why)
        if traces.advice:
            why = "It needs rows where the advice was shown and rows where it was withheld."
            cells = Cells(groups, traces.advice)
            yield agreement_difference("advice_agreement_effect", cells, "shown", (), why, _ARMS[design.randomised])
    if traces.drift:
        yield from _drift(Cells(overall, traces.drift.cells), traces.drift)


def _by_band(design: Design, bands: Bands, banded: Tally) -> Iterator[FigureSet]:
    """The bands take the place of groups."""
    traced = banded.keyed_by("band")
    keys = np.unique(column(traced.cells, "key"))
    names = tuple(bands.names[key] for key in keys)
    cells = Cells(Groups(0, bands.attribute, names, keys, np.ones(len(keys), dtype=bool), {"band": 1}), traced)
    paired, has_outcome = "model" in design.deciders, cells["human_right"] >= 0
    if paired:
        rate = Rate.of(cells, (cells["agreed"] == 0, cells["agreed"] >= 0))
        yield rate.figure("override_rate", "pair", NO_PAIRED_ROWS)
        yield gap("override_rate_spread", "pair", rate, design.min_group)
    for subject in ("human", "model")[: 1 + paired] if design.has_outcome else ():
        right = cells[f"{subject}_right"]
        rate = Rate.of(cells, (right == 0, has_outcome & (right >= 0)))
        yield rate.figure("error_rate", subject, "No row has this decision and an outcome.")
        if subject == "human":
            yield gap("error_rate_spread", subject, rate, design.min_group)


def _review_times(design: Design, cells: Cells, times: pl.DataFrame, *, hidden: bool) -> Iterator[FigureSet]:
    short, timed = cells["short"] == 1, cells["short"] >= 0
    yield Rate.of(cells, (short, timed)).figure("short_review_rate", "human", "No decision has a review time.")
    # Woodruff: the interval of a share of one half, read off the distribution.
    precision = cells.precision(cells["below_median"], timed)
    shares = [np.array([0.5]), *rate_interval(np.array([0.5]), precision.effective())]
    reached = np.cumsum(column(times, "n")) / precision.n
    value, low, high = (times["seconds"].to_numpy()[np.searchsorted(reached, at)] for at in shares)
    yield FigureSet.of("median_response_seconds", "human", cells.groups, value, (low, high), precision, None)
    if design.influence and design.has_outcome and "model" in design.deciders:
        why = "The model is wrong in no very short review with an outcome."
        wrong = short & (cells["model_right"] == 0)
        figure = Rate.of(cells, (cells["agreed"] == 1, wrong)).figure("quick_agreement_when_model_wrong", "pair", why)
        yield figure.undefined(ONE_DECISION_OBSERVED) if hidden else figure


def _mean(metric: str, subject: str, groups: Groups, mean: Mean, why: str) -> FigureSet:
    cells = Cells(groups, mean.steps)
    precision = cells.precision(cells["step"], cells["step"] >= 0)
    rows, group = groups.select(mean.sums)
    value, square = (
        ratio(np.bincount(group, rows[name].fill_null(0).to_numpy(), len(groups)), precision.n)
        for name in ("total", "squares")
    )
    ends = bounded_mean_interval(value, square, precision.effective())
    return FigureSet.of(metric, subject, groups, value, ends, precision, why)


def _drift(cells: Cells, drift: Drift) -> Iterator[FigureSet]:
    halves = f"{drift.middle} to {drift.last_day}, against {drift.first_day} to {drift.middle - timedelta(days=1)}."
    versions = f" The model had {drift.versions:,} versions in that time." * (drift.versions > 1)
    yield agreement_difference("agreement_drift", cells, "late", (), NO_PAIRED_ROWS, halves + versions)
    within = [name for name in drift.cells.columns if name in _KINDS]
    note = f"Among cases alike in: {'; '.join(_KINDS[name] for name in within)}."
    if not {"outcome", "agreed_at_first"} & set(within):
        note += " Without outcomes for every decision or a first decision, a better model could explain a rise."
    why = "No kind of case occurs in both halves."
    yield agreement_difference("adjusted_agreement_drift", cells, "late", within, why, note)
