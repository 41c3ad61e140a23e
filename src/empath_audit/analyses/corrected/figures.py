"""Corrected rates and means, from LABEL_SUMS alone. Each group is fitted by itself."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from empath_audit.analyses.corrected.counting import SUMS, UNRATED
from empath_audit.analyses.corrected.refusals import NOT_AT_RANDOM, UNEVEN, is_off_centre, is_uneven, too_few
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.prose import counted, listed, measure, plain
from empath_audit.stats.arrays import Floats
from empath_audit.stats.intervals import normal_quantile
from empath_audit.stats.pairs import Bounded
from empath_audit.stats.ppi import (
    CorrectedMean,
    LabelSums,
    at_random,
    labels_alone,
    more_labels_needed,
    within_strata,
)

_NOT_ALONE = "Labels that were drawn by the model's decision say nothing without it."
_OUT_OF_REACH = "The log has too few cases for a margin of {}, even with a label on each."


def corrected_figures(design: Design, table: pl.DataFrame) -> Iterator[FigureSet]:
    """Of one construct."""
    kinds = table.partition_by("kind", maintain_order=True)
    for rows in kinds:
        yield from _Measure(rows, by_model=design.by_model, leads=rows is kinds[0]).figures()


def _sums(rows: pl.DataFrame, by: str) -> tuple[list[str | None], LabelSums]:
    """A sample for each value of `by`, of the cases that the model rated."""
    names = rows[by].unique(maintain_order=True).to_list()
    rated = rows.filter(pl.col("stratum") != UNRATED)
    strata, stratum = np.unique(rated["stratum"].to_numpy(), return_inverse=True)
    places = {name: index for index, name in enumerate(names)}
    sums = np.zeros((len(SUMS), len(names), max(len(strata), 1)))
    sums[:, [places[name] for name in rated[by]], stratum] = rated.select(SUMS).to_numpy().T
    return names, LabelSums(*sums)


class _Measure:
    """A rate or a mean. A rate at a cut-off does not lead, and so has fewer figures."""

    def __init__(self, rows: pl.DataFrame, *, by_model: bool, leads: bool) -> None:
        self._kind, self._low, high, self._precision = rows.select("kind", "low", "high", "precision").row(0)
        self._span, self._by_model, self._leads, self._scale = high - self._low, by_model, leads, self._kind == "mean"
        self._slices = rows.filter(pl.col("half").is_null()).partition_by("attribute", maintain_order=True)
        self._halves = rows.drop_nulls("half")
        _, overall = _sums(self._slices[0], "group")
        unlike = is_uneven(overall.cases.T, overall.labels.T) or (self._scale and is_off_centre(overall))
        self._refusal = NOT_AT_RANDOM if unlike and not by_model else None

    def figures(self) -> Iterator[FigureSet]:
        for rows in self._slices:
            yield from self._of_slice(rows)
        if self._leads and self._halves.height:
            yield self._change()

    def _fit(self, sums: LabelSums) -> tuple[CorrectedMean, list[str | None]]:
        """With the reason for refusing each sample, or None."""
        refusals = [own or self._refusal for own in too_few(sums, by_model=self._by_model)]
        return (within_strata if self._by_model else at_random)(sums, scale=self._scale), refusals

    def _of_slice(self, rows: pl.DataFrame) -> Iterator[FigureSet]:
        attribute, (groups, sums) = rows["attribute"][0], _sums(rows, "group")
        (found, refusals), labels = self._fit(sums), sums.labels.sum(axis=1).astype(np.int64)
        blank = np.where([own is None for own in refusals], 0, np.nan)
        unrated = dict(rows.filter(stratum=UNRATED).select("group", pl.col("cases").cast(pl.Int64)).rows())
        uneven = self._unevenness() if attribute is None else ""
        notes = [" ".join(filter(None, (_left_out(unrated.get(name, 0)), uneven))) or None for name in groups]

        def estimate(metric: str, own: Bounded, start: float) -> FigureSet:
            value, low, high = (start + self._span * part + blank for part in (own.value, own.low, own.high))
            return FigureSet(metric, "pair", attribute, groups, value, low, high, labels, refusals, note=notes)

        def count(metric: str, value: Floats, why: Sequence[str | None], note: str | None = None) -> FigureSet:
            none = np.full(len(groups), np.nan)
            return FigureSet(metric, "pair", attribute, groups, value + blank, none, none, labels, why, note)

        yield estimate(f"corrected_{self._kind}", found.corrected, self._low)
        yield estimate("judge_bias" if self._leads else "judge_bias_at_cutoff", found.bias, 0)
        alone = estimate(f"labels_only_{self._kind}", labels_alone(sums, scale=self._scale), self._low)
        yield alone.undefined(_NOT_ALONE) if self._by_model else alone
        if self._leads:
            margin = (
                plain(round(self._precision * self._span, 9)) if self._scale else measure(self._precision, "points")
            )
            why = [own or _OUT_OF_REACH.format(margin) for own in refusals]
            yield count("labels_saved", found.worth.round(), refusals)
            yield count("labels_needed", self._needed(sums, found, refusals), why, f"For a margin of {margin}.")

    def _needed(self, sums: LabelSums, found: CorrectedMean, refusals: Sequence[str | None]) -> Floats:
        whole, needed = sums.pooled(), np.full(len(refusals), np.nan)
        half, floor = (found.corrected.high - found.corrected.low) / 2, normal_quantile() * np.sqrt(found.floor)
        for at in (index for index, refusal in enumerate(refusals) if refusal is None):
            more = more_labels_needed(int(whole.labels[at]), half[at], self._precision, floor[at])
            if more is not None and more <= whole.cases[at] - whole.labels[at]:
                needed[at] = more
        return needed

    def _unevenness(self) -> str:
        ways = {f"the groups of {rows['attribute'][0]}": _sums(rows, "group")[1] for rows in self._slices[1:]}
        ways["the days"] = _sums(self._halves, "half")[1]
        drawn = {name: own if self._by_model else own.pooled() for name, own in ways.items()}
        found = [name for name, own in drawn.items() if is_uneven(own.cases, own.labels)]
        return UNEVEN.format(listed(found)) if found else ""

    def _change(self) -> FigureSet:
        """The two halves are independent, so their intervals add as Newcombe's do."""
        _, sums = _sums(self._halves, "half")
        found, refusals = self._fit(sums)
        why = next((own if own == NOT_AT_RANDOM else f"In each half: {own}" for own in refusals if own), None)
        bias, n = found.bias, int(sums.labels.sum())
        down, up, change = bias.value - bias.low, bias.high - bias.value, bias.value[-1] - bias.value[0]
        ends = np.array([change, change - np.hypot(down[-1], up[0]), change + np.hypot(up[-1], down[0])])
        figure = FigureSet.single("judge_bias_change", "pair", None, list(self._span * ends), n, None)
        why = why or ("Its cases all lie in one half of the days." if len(refusals) < 2 else None)
        return figure.undefined(why) if why else figure


def _left_out(cases: int) -> str:
    return f"It leaves out {counted(cases, 'case')} that the model did not rate." if cases else ""
