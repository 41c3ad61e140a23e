"""Reduces `judgements` to the counts behind traces and influence. Only what the settings allow is counted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import polars as pl

from empath_audit import sql
from empath_audit.analyses.seam import Counting
from empath_audit.analyses.traces import reviewers
from empath_audit.analyses.traces.bands import SHORT_SECONDS, Bands, bands_in
from empath_audit.analyses.traces.case_mix import CaseMix, case_mix, on_like_cases
from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import observe
from empath_audit.settings.columns import NumberColumn
from empath_audit.warehouse.counts.slicing import UNIT, group_columns, roll_up, tally
from empath_audit.warehouse.counts.tables import fill_cases

#: Each half of a shorter span would not hold every day of the week.
MIN_DRIFT_DAYS = 14

_VERDICTS = {"agreed": "human = model", "human_right": "human = outcome", "model_right": "model = outcome"}
#: A declared range of confidence that makes it a chance, and what stands for certainty in it.
_CHANCES: dict[tuple[float, float] | None, int] = {(0, 1): 1, (0.5, 1): 1, (0, 100): 100, (50, 100): 100}


@dataclass(frozen=True)
class Mean:
    """Of a value between 0 and 1."""

    sums: pl.DataFrame  # slicing, key, n, total, squares
    steps: Tally  # by `step`, the value to the nearest twentieth, which is enough to measure clustering


@dataclass(frozen=True)
class Drift:
    cells: Tally  # by late, agreed and the kind of case
    first_day: date
    middle: date  # the first day of the later half
    last_day: date
    versions: int


@dataclass(frozen=True)
class TraceCounts:
    banded: tuple[tuple[Bands, Tally], ...] = ()  # by band and _VERDICTS
    review_times: pl.DataFrame | None = None  # seconds, n
    reviews: Tally | None = None  # by short, below_median and _VERDICTS
    overconfidence: Mapping[str, Mean] = field(default_factory=dict)  # by subject, of (confidence − right + 1) / 2
    ratings: pl.DataFrame | None = None  # how many people chose each class, then `cases`
    leniency: pl.DataFrame | None = None  # a row per reviewer, with nothing that says whose
    weight_of_advice: Mean | None = None
    advice: Tally | None = None  # by shown and agreed
    drift: Drift | None = None
    case_mix: CaseMix | None = None


def count_traces(window: Counting) -> TraceCounts:
    con, settings, design, counts = window.con, window.settings, window.design, window.counts
    found = TraceCounts()
    if not counts.judgements:
        return found
    counter = _Counter(con, design, counts)
    try:
        if design.traces and "human" in design.deciders:
            found = counter.traces(settings.columns.confidence)
        if found.leniency is not None:
            found = replace(found, case_mix=case_mix(window))
        if design.influence:
            found = replace(found, weight_of_advice=counter.weight_of_advice())
        if design.influence and {"human", "model"} <= set(design.deciders):
            shown = settings.columns.advice_shown is not None
            found = replace(found, advice=counter.advice() if shown else None, drift=counter.drift(shown=shown))
    finally:
        sql.execute(con, "warehouse/counts/clean_up")
    return found


def scores_compare(design: Design) -> bool:
    """Whether the three scores that the weight of advice needs are on one scale."""
    scores = design.scores.values()
    return all(score.probability for score in scores) or len({(score.low, score.high) for score in scores}) == 1


class _Counter:
    def __init__(self, con: sql.Connection, design: Design, counts: Counts) -> None:
        self._con, self._design = con, design
        self._sql = sql.macros("traces/macros")
        self._whole = replace(design, attributes=())
        self._clusters = list(counts.decisions.profiles)
        self._selective = observe(design, counts.decisions).selection is not None

    def traces(self, confidence: NumberColumn | None) -> TraceCounts:
        con, design = self._con, self._design
        band = sql.macros("warehouse/counts/macros").band
        banded = tuple(
            (own, self._tally({"band": band(own.column, own.cuts)} | _VERDICTS)) for own in bands_in(con, confidence)
        )
        found = TraceCounts(banded, overconfidence=dict(self._overconfidence(confidence)))
        if any(own.column == "response_seconds" for own, _ in banded):
            times = sql.select(con, "traces/review_times")
            median = times.filter(2 * pl.col("n").cum_sum() >= pl.sum("n"))["seconds"][0]
            tests = {"short": self._sql.faster_than(SHORT_SECONDS), "below_median": self._sql.faster_than(median)}
            found = replace(found, review_times=times, reviews=self._tally(tests | _VERDICTS))
        if design.cases_repeat:
            found = replace(found, ratings=sql.select(con, "traces/ratings", classes=len(design.classes)))
        if design.has_reviewer and design.favourable is not None:
            event = self._sql.people_chose(design.favourables)
            found = replace(found, leniency=on_like_cases(con, design, event, self._selective).drop("reviewer"))
        return found

    def weight_of_advice(self) -> Mean | None:
        design = self._design
        if len(design.scores) < 3 or not scores_compare(design):
            return None
        return self._mean(design, self._sql.weight_of_advice(design))

    def advice(self) -> Tally:
        values = {"shown": "advice_shown", "agreed": _VERDICTS["agreed"]}
        return tally(self._con, self._design, "judgements", values, self._clusters)

    def drift(self, *, shown: bool) -> Drift | None:
        first, last, versions = sql.select(self._con, "traces/span").row(0)
        if first is None or (days := (last - first).days + 1) < MIN_DRIFT_DAYS:
            return None
        middle = first + timedelta(days=days // 2)
        values = {"late": self._sql.from_day(middle), "agreed": _VERDICTS["agreed"]}
        values |= reviewers.kind_of_case(self._design, self._selective)
        if "human_initial" in self._design.deciders:
            values["agreed_at_first"] = "human_initial = model"
        if shown:
            values["shown"] = "advice_shown"
        return Drift(self._tally(values), first, middle, last, versions)

    def _tally(self, values: Mapping[str, str]) -> Tally:
        return tally(self._con, self._whole, "judgements", values, self._clusters)

    def _overconfidence(self, confidence: NumberColumn | None) -> Iterator[tuple[str, Mean]]:
        """The model's is only there to stand beside people's."""
        design = self._design
        stated: dict[str, int | None] = {
            subject: None
            for subject, score in design.scores.items()
            if score.probability and subject in design.deciders and len(design.classes) == 2
        }
        if confidence and confidence.range in _CHANCES:
            stated["human"] = _CHANCES[confidence.range]
        if not design.has_outcome or not set(stated) - {"model"}:
            return
        for subject, certainty in stated.items():
            source = "judgements"
            if subject == "model" and design.cases_repeat:
                fill_cases(self._con, design)
                source = "count_case_decisions"
            value = self._sql.overconfidence(design, subject, certainty)
            yield subject, self._mean(self._whole, value, source, clustered=subject != "model")

    def _mean(self, design: Design, value: str, source: str = "judgements", *, clustered: bool = True) -> Mean:
        con = self._con
        sql.execute(con, "traces/sums", {"unit": UNIT}, source=source, value=value, groups=group_columns(design))
        sums = roll_up(con, design, "count_cells", by=(), fixed_point=("total", "squares"))
        return Mean(sums, tally(con, design, source, {"step": self._sql.twentieth(value)}, self._clusters * clustered))
