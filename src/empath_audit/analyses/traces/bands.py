"""The bands that each trace is cut into. Those of time and position are fixed, so that periods can be compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from empath_audit import sql
from empath_audit.metrics.design import TRACE_PREFIX
from empath_audit.settings.columns import NumberColumn

#: A review of fewer seconds is very short.
SHORT_SECONDS = 10

_SECONDS = {
    3: "under 3 s",
    SHORT_SECONDS: "3 to 10 s",
    30: "10 to 30 s",
    60: "30 to 60 s",
    180: "1 to 3 min",
    600: "3 to 10 min",
    1800: "10 to 30 min",
}
_POSITIONS = (1, 4, 7, 11, 21, 51, 101)
_CONFIDENCE_BANDS, _FEW_LEVELS = 5, 7


@dataclass(frozen=True)
class Bands:
    column: str  # of `judgements`
    cuts: Sequence[float]  # where each band but the first starts
    names: Sequence[str]

    @property
    def attribute(self) -> str:
        return TRACE_PREFIX + self.column


def bands_in(con: sql.Connection, confidence: NumberColumn | None) -> Iterator[Bands]:
    """For each trace that some human decision has."""
    found = sql.select(con, "traces/extent").row(0, named=True)
    if found["response_seconds"]:
        yield Bands("response_seconds", tuple(_SECONDS), (*_SECONDS.values(), "30 min or more"))
    if confidence and found["confidence"]:
        yield _confidence(con, confidence.range or (found["least_sure"], found["most_sure"]))
    if found["hour"]:
        yield Bands("hour", range(1, 24), [f"{hour:02}:00 to {hour:02}:59" for hour in range(24)])
    if found["day_position"]:
        names = [f"{first} to {after - 1}" for first, after in pairwise(_POSITIONS)]
        yield Bands("day_position", _POSITIONS[1:], [*names, f"{_POSITIONS[-1]} or later"])


def _confidence(con: sql.Connection, span: tuple[float, float]) -> Bands:
    """Each level of a short scale, or else equal parts of the range."""
    levels = sql.select(con, "traces/confidence_levels", {"most": _FEW_LEVELS + 1})["confidence"].to_list()
    if len(levels) <= _FEW_LEVELS:
        return Bands("confidence", levels[1:], [f"{level:.15g}" for level in levels])
    low, high = span
    ends = [float(f"{low + (high - low) * step / _CONFIDENCE_BANDS:.12g}") for step in range(_CONFIDENCE_BANDS + 1)]
    return Bands("confidence", ends[1:-1], [f"{start:.12g} to {end:.12g}" for start, end in pairwise(ends)])
