"""Codes for "no value", such as 999 and -9, that are being counted as numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from empath_audit import sql
from empath_audit.ingest.accounting import Clipped
from empath_audit.ingest.fields import group_field
from empath_audit.metrics.doubt import WHOLE_SCALE, Doubt
from empath_audit.prose import listed, plain, quoted, share
from empath_audit.settings.columns import SCORE_ROLES
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import Scale
from empath_audit.warehouse.window.judgements import Selected

_CODES = (
    *(-999999, -99999, -9999, -999, -99, -88, -77, -9, -8, -7, -1),
    *(97, 98, 99, 888, 997, 998, 999, 8888, 9997, 9998, 9999, 99999, 999999, 9999999),
)
#: These are suspect only where they are off a scale, and `clip` would bring them in.
_OFF_SCALE_CODES = (0, 8, 9, 77, 88)
_FEWEST_OTHERS = 10
_FAR = 3.0  # times the spread of the other values
_APART, _FEWEST_APART, _MANY_VALUES = 0.2, 5, 10
_VALUES_BESIDE_MINUS_ONE = 5  # with fewer, it may be the low end of a short scale
_MOST_CLIPPED = 0.25


@dataclass(frozen=True)
class _Numbers:
    name: str
    setting: str
    relation: str
    value: str
    place: Doubt  # with no words as yet
    lowest: float | None = None  # as declared
    clipped_to: Scale | None = None


@dataclass(frozen=True)
class _Others:
    """The values that are no code."""

    n: int
    distinct: int
    low: float
    high: float

    def exclude(self, code: float, n: int) -> bool:
        """Whether a code that occurs `n` times is out of place among them."""
        gap, spread = max(self.low - code, code - self.high), self.high - self.low
        if self.n < _FEWEST_OTHERS or not spread or gap <= 0:
            return False
        if code < 0 <= self.low:
            return code < -1 or gap > _FAR * spread or self.distinct >= _VALUES_BESIDE_MINUS_ONE
        apart = code > self.high and gap >= _APART * spread and n >= _FEWEST_APART and self.distinct >= _MANY_VALUES
        return apart or gap > _FAR * spread


def placeholders(con: sql.Connection, settings: Settings, selected: Selected) -> Iterator[Doubt]:
    """A code stands out only at an end of its column, so a clean column costs no more than finding its ends."""
    columns = list(_numbers(con, settings, selected))
    for relation in dict.fromkeys(own.relation for own in columns):
        held = [own for own in columns if own.relation == relation]
        [ends] = sql.fetch(con, "warehouse/doubts/ends", relation=relation, values=[own.value for own in held])
        for own, own_ends in zip(held, ends, strict=True):
            if own.clipped_to or any(end in _CODES for end in own_ends):
                yield from _codes_in(con, own)


def much_clipped(selected: Selected, clipped: Sequence[Clipped]) -> Iterator[Doubt]:
    """`clip` is for ratings that run a little past the ends. It would also hide ratings on another scale."""
    columns = [own for own in selected.ratings.logged() if own.slot.column.clip] if selected.ratings else []
    for own, counts in zip(columns, clipped, strict=True):
        if (n := counts.below + counts.above) > _MOST_CLIPPED * counts.ratings and counts.ratings >= _FEWEST_OTHERS:
            yield Doubt(
                f"Of {own.name}, {share(n, counts.ratings)} are off their scale, and `clip` counts them as its ends. "
                "Check `scale` against the log.",
                f"{share(n, counts.ratings)} of {own.name} were clipped",
                _rating_roles(own.slot.role, screened=own.screened),
            )


def _codes_in(con: sql.Connection, column: _Numbers) -> Iterator[Doubt]:
    scale = column.clipped_to
    off_scale = [code for code in (*_CODES, *_OFF_SCALE_CODES) if scale and not scale.min <= code <= scale.max]
    shape = {"relation": column.relation, "value": column.value}
    rows = sql.fetch(con, "warehouse/doubts/codes", {"codes": [*_CODES, *off_scale]}, **shape)
    others = next((_Others(*rest) for code, *rest in rows if code is None), _Others(0, 0, 0, 0))
    found = {
        code: n
        for code, n, *_ in rows
        if code in off_scale or (code is not None and not code == column.lowest == -1 and others.exclude(code, n))
    }
    if not found:
        return
    codes, total = listed([plain(code) for code in found], joiner="or"), sum(n for _, n, *_ in rows)
    fate = "`clip` counts it as an end of the scale" if found.keys() & off_scale else "it counts as a real number"
    yield replace(
        column.place,
        sentence=(
            f"In {column.name}, {codes} looks like a code for “no value”, and {fate}: {sum(found.values()):,} of "
            f"{total:,} values. If it is a code, set `missing: [{', '.join(f'{code:.0f}' for code in found)}]` "
            f"under {column.setting}."
        ),
        brief=f"{codes} in {column.name} may be a code for “no value”",
    )


def _rating_roles(role: str, *, screened: bool) -> tuple[str, ...]:
    return (WHOLE_SCALE, role) if screened else (WHOLE_SCALE,)


def _numbers(con: sql.Connection, settings: Settings, selected: Selected) -> Iterator[_Numbers]:
    """Each counts rows of the log. The coded rows are cheaper to read, and serve where they are one to a row."""
    columns, place = settings.columns, Doubt("", "")
    coded = "_log_rows" if selected.ratings else None if settings.reviewer_columns else "_judgements"

    def source(in_coded: str, stored: str) -> tuple[str, str]:
        return (coded, in_coded) if coded else ("current_decisions", stored)

    for name, group in settings.observed_groups.items():
        if group.bins:
            stored = sql.quote_name(group_field(name, group).stored)
            yield _Numbers(name, f"groups.{name}", "current_decisions", stored, replace(place, attribute=name))
    for subject, role in SCORE_ROLES.items():
        if score := columns.score_of(subject):
            own = replace(place, roles=(role, subject) if columns.derives(subject) else (role,))
            lowest = score.bounds and score.bounds[0]
            name = f"the score {quoted(score.name)}"
            yield _Numbers(name, f"columns.{role}", *source(f"{subject}_score", role), own, lowest)
    for role, trace in (("response_seconds", columns.response_seconds), ("confidence", columns.confidence)):
        if trace and coded and role in con.table(coded).columns:
            own, lowest = replace(place, roles=(role,)), trace.bounds and trace.bounds[0]
            yield _Numbers(quoted(trace.name), f"columns.{role}", coded, role, own, lowest)
    for index, feature in enumerate(selected.features):
        if feature.value and not feature.codes:
            own, name = replace(place, feature=feature.name), f"the feature {quoted(feature.name)}"
            yield _Numbers(name, "its entry in `features`", *source(f"f{index}", feature.value), own)
    for index, factor in enumerate(selected.factors):
        if factor.value and not factor.codes:
            own, name = replace(place, roles=("factors",)), f"the factor {quoted(factor.name)}"
            yield _Numbers(name, "its entry in `factors`", *source(f"x{index}", factor.value), own)
    for rated in selected.ratings.logged() if selected.ratings else ():
        own = replace(place, roles=_rating_roles(rated.slot.role, screened=rated.screened))
        clipped_to = rated.scale if rated.slot.column.clip else None
        yield _Numbers(rated.name, rated.slot.place, "_log_rows", rated.value, own, rated.scale.min, clipped_to)
