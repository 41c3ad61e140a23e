"""Decisions and errors by band of tone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from empath_audit import sql
from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.warehouse.counts.slicing import tally

ATTRIBUTE = "tone"
#: The last is for a text that got no score.
BANDS = ("very negative", "negative", "neutral", "positive", "very positive", UNKNOWN)
#: How far from 0 a tone stops being neutral, and starts being very negative or very positive.
EDGES = {"mild": 0.05, "strong": 0.5}


@dataclass(frozen=True)
class ToneCounts:
    """Of the judgements that have a text."""

    tallies: Mapping[str, Tally]  # by subject
    texts: int
    scored: int
    words: int
    known: int


def count_tone(con: sql.Connection, design: Design, counts: Counts) -> ToneCounts | None:
    if design.tone is None:
        return None
    sql.execute(con, "tone/cases")
    tallies: dict[str, Tally] = {}
    for subject in (name for name in ("human", "model") if name in design.deciders):
        source = "_tone_cases" if subject == "model" and design.cases_repeat else "judgements"
        values = {"band": sql.render("tone/band", **EDGES), "decision": subject, "outcome": "outcome"}
        clusters = list(counts.decisions.profiles) if subject == "human" else []
        tallies[subject] = tally(con, replace(design, attributes=()), source, values, clusters)
    sql.execute(con, "warehouse/counts/clean_up")
    return ToneCounts(tallies, *sql.select(con, "tone/coverage").row(0))


def _by_band(counted: Tally) -> Cells:
    bands = Groups(0, ATTRIBUTE, BANDS, np.arange(len(BANDS)), np.array(BANDS) != UNKNOWN, {"band": 1})
    return Cells(bands, counted.keyed_by("band"))


def tone_figures(design: Design, counted: ToneCounts) -> Iterator[FigureSet]:
    if not counted.texts:
        return
    yield _share("tone_scored", counted.scored, counted.texts)
    yield _share("tone_words_known", counted.known, counted.words)
    chosen = design.favourables or (() if design.positive is None else (design.positive,))
    for subject, own in counted.tallies.items():
        cells = _by_band(own)
        decision, outcome = cells["decision"], cells["outcome"]
        if chosen:
            rate = Rate.of(cells, (np.isin(decision, chosen), decision >= 0))
            yield rate.figure("tone_decision_rate", subject, "No decision has this tone.")
        if design.has_outcome:
            rate = Rate.of(cells, (decision != outcome, (decision >= 0) & (outcome >= 0)))
            yield rate.figure("tone_error_rate", subject, "No outcome has this tone.")
            yield gap("tone_error_gap", subject, rate, design.min_group)


def _share(metric: str, events: int, n: int) -> FigureSet:
    """It describes these rows, so it has no interval."""
    numbers = (events / n if n else np.nan, np.nan, np.nan)
    return FigureSet.single(metric, "pair", ATTRIBUTE, numbers, n, "No text has a word.", events=np.array([events]))
