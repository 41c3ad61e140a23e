"""What staging needs to know about ratings: the words that their columns may hold, and the ends of their scales."""

from empath_audit.settings.columns import LabelColumn
from empath_audit.settings.scales import Layout, Scale
from empath_audit.sql import quote_name, quote_text
from empath_audit.text import MISSING_WORDS, fold

_NEVER_CLIPPED = (-9999, -999, -99, -9, 99, 999, 9999)


def meaning_of(spelling: str, column: LabelColumn) -> str | None:
    """The folded word that a cell stands for, or None if it is blank."""
    word, values = fold(spelling), {fold(value): fold(meaning) for value, meaning in column.values.items()}
    if word in map(fold, column.missing):
        return None
    return values.get(word, None if not word or word in MISSING_WORDS else word)


def off_scale(layout: Layout, stored: list[str], relation: str, *, hint: bool = False) -> str:
    """SQL for why a row with these stored columns is not on its scales, which is null if it is.

    `hint` names `clip` in the reason. The text without it is part of a source's fingerprint, and must not change.
    """
    tests = []
    named = list(layout.constructs) if layout.columns.construct_ else []
    if layout.columns.construct_:
        tests.append((f"{relation}.construct is null", "construct is blank"))
    if named:
        listed = ", ".join(quote_text(fold(name)) for name in named)
        tests.append((f"{relation}.construct not in ({listed})", "construct is not one of those in `constructs`"))
    for slot in (slot for slot in layout.slots if slot.stored in stored):
        for name in named or [slot.construct or ""]:
            scale = layout.scale_of(name)
            value = f"{relation}.{quote_name(slot.stored)}"
            test = _past_clipping(value, scale) if slot.column.clip else _outside(value, scale.min, scale.max)
            if named:
                test = f"{relation}.construct = {quote_text(fold(name))} and {test}"
            what = f"{slot.role} rating of {name}" if name else f"{slot.role} rating"
            reason = f"the {what} is off its scale of {scale.min:g} to {scale.max:g}"
            if slot.column.clip:
                reason += ", too far off or too like a code for `clip`"
            elif hint:
                reason += ", without `clip`"
            tests.append((test, reason))
    return f"(case {' '.join(f'when {test} then {quote_text(reason)}' for test, reason in tests)} end)"


def _outside(value: str, low: float, high: float) -> str:
    return f"{value} not between '{low!r}'::double and '{high!r}'::double"


def _past_clipping(value: str, scale: Scale) -> str:
    """More than the scale's own length past an end, or a code for "no value" that is not on the scale."""
    length = scale.max - scale.min
    codes = [f"{value} = {code}" for code in _NEVER_CLIPPED if not scale.min <= code <= scale.max]
    return f"({' or '.join([_outside(value, scale.min - length, scale.max + length), *codes])})"
