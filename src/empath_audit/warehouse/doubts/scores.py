"""Scores that do not fit their cut, or that change their scale."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from empath_audit import sql
from empath_audit.metrics.doubt import Doubt
from empath_audit.periods import Window
from empath_audit.prose import counted, plain, quoted
from empath_audit.settings.columns import SCORE_ROLES
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import select_current

_LOOK_BACK = timedelta(days=31)
_FEWEST_TO_CUT, _FEWEST_USUAL, _FEWEST_OUTSIDE = 20, 20, 10


@dataclass(frozen=True)
class Stretch:
    """The sizes of the scores of one day or one file, whatever their signs."""

    name: date | str
    n: int
    largest: float
    typical: float  # their mean, without the largest


def earlier_scores(warehouse: Warehouse, window: Window | None, *, repeats: bool) -> dict[str, list[Stretch]]:
    """By role, the days just before the window. Call it before `select_window`, whose views it replaces."""
    roles = [role for role in SCORE_ROLES.values() if role in warehouse.settings.columns.mapped()]
    if window is None or not roles:
        return {}
    select_current(warehouse, "decisions", Window(window.start - _LOOK_BACK, window.start), repeats=repeats)
    return {role: _stretches(warehouse.con, role, by_day=True) for role in roles}


def score_doubts(
    con: sql.Connection, settings: Settings, earlier: Mapping[str, Sequence[Stretch]], known: Iterable[Doubt]
) -> Iterator[Doubt]:
    """`known` are the placeholders: one of those would pass for a change of scale."""
    coded = {role for doubt in known for role in doubt.roles}
    for subject, role in SCORE_ROLES.items():
        if (score := settings.columns.score_of(subject)) is None:
            continue
        name, derives = f"the score {quoted(score.name)}", settings.columns.derives(subject)
        [(n, low, high)] = sql.fetch(con, "warehouse/counts/score_range", source="judgements", score=f"{subject}_score")
        if derives and n >= _FEWEST_TO_CUT and (cut := score.threshold) is not None:
            setting = "above" if score.at_least is None else "at_least"
            passes = {end > cut or (end == cut and setting == "at_least") for end in (low, high)}
            if len(passes) == 1:
                side = f"the {'upper' if True in passes else 'lower'} side of its cut of {plain(cut)}"
                yield Doubt(
                    f"Every value of {name} lies on {side}, so it gives every case the same decision, and groups "
                    f"cannot differ. Check columns.{role}.{setting} against the log's scale.",
                    f"{name} lies wholly on one side of its cut",
                    (role, subject),
                )
        before = earlier.get(role, ())
        if not n or role in coded or max(-low, high, *(day.largest for day in before)) <= 1:
            continue
        if change := _change(con, settings, role, before):
            yield Doubt(
                f"The scale of {name} seems to change: {change}. Check the export, and put all scores on one scale "
                f"with a `query`. Setting columns.{role}.range quarantines those outside it.",
                f"{name} leaves its earlier range",
                (role, subject) if derives else (role,),
            )


def _change(con: sql.Connection, settings: Settings, role: str, before: Sequence[Stretch]) -> str | None:
    """Days and files are facts of the log, so the order and the size of loads cannot matter."""
    days = _stretches(con, role, by_day=True) if settings.columns.decided_at else []
    if found := _outside([*before, *days], days):
        return f"{found}, far above its earlier range"
    # Going backwards, an earlier period counts only if it ended on the other scale.
    if found := _outside([*days[::-1], *before[::-1]], [*days, *_last(before)]):
        return f"{found}, far above its later range"
    files = [] if settings.sources.decisions.url else _stretches(con, role, by_day=False)
    if found := _outside(files, files) or _outside(files[::-1], files):
        return f"{found}, far above its range in other files"
    return None


def _last(days: Sequence[Stretch]) -> Sequence[Stretch]:
    """The fewest last days that hold enough scores to tell by."""
    first, n = len(days), 0
    while first and n < _FEWEST_OUTSIDE:
        first -= 1
        n += days[first].n
    return days[first:]


def _outside(ordered: Sequence[Stretch], suspects: Sequence[Stretch]) -> str | None:
    """In words, the suspects whose typical score is beyond the range of the stretches before them.

    Beyond means above 1 after scores within 0 to 1, and otherwise above twice the largest so far.
    """
    n, largest, names, outside = 0, 0.0, {own.name for own in suspects}, []
    for own in ordered:
        bound = 1.0 if largest <= 1 else 2 * largest
        if n < _FEWEST_USUAL or not largest or own.largest <= bound:
            n, largest = n + own.n, max(largest, own.largest)
        elif own.typical > bound and own.name in names:
            outside.append(own)
    if (total := sum(own.n for own in outside)) < _FEWEST_OUTSIDE:
        return None
    typical = float(f"{sum(own.typical * own.n for own in outside) / total:.2g}")
    return f"it is about {plain(typical)} in size {_where([own.name for own in outside])}"


def _where(names: Sequence[date | str]) -> str:
    first, last = min(map(str, names)), max(map(str, names))
    if isinstance(names[0], date):
        return f"on {first}" if first == last else f"on days from {first} to {last}"
    return f"in {first}" + (f" and {counted(len(names) - 1, 'more file')}" if len(names) > 1 else "")


def _stretches(con: sql.Connection, role: str, *, by_day: bool) -> list[Stretch]:
    return [Stretch(*row) for row in sql.fetch(con, "warehouse/doubts/stretches", score=role, by_day=by_day)]
