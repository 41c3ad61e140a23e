"""What staging needs to know about ratings: the words that their columns may hold, and the ends of their scales."""

from collections.abc import Mapping

from empath_audit.settings.columns import LabelColumn
from empath_audit.settings.scales import Layout, Scale
from empath_audit.sql import quote_name, quote_text
from empath_audit.text import MISSING_WORDS, fold


def meaning_of(spelling: str, column: LabelColumn) -> str | None:
    """The folded word that a cell stands for, or None if it is blank."""
    word, values = fold(spelling), {fold(value): fold(meaning) for value, meaning in column.values.items()}
    if word in map(fold, column.missing):
        return None
    return values.get(word, None if not word or word in MISSING_WORDS else word)


def look_up(text: str, values: Mapping[str, str], otherwise: str) -> str:
    """SQL that gives the expression listed for a cell's spelling."""
    cases = " ".join(f"when {quote_text(spelling)} then {value}" for spelling, value in values.items())
    return f"(case {text} {cases} else {otherwise} end)" if cases else otherwise


def off_scale(layout: Layout, stored: list[str], relation: str) -> str:
    """SQL for why a row with these stored columns is not on its scales, which is null if it is."""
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
            test = _outside(f"{relation}.{quote_name(slot.stored)}", scale)
            if named:
                test = f"{relation}.construct = {quote_text(fold(name))} and {test}"
            what = f"{slot.role} rating of {name}" if name else f"{slot.role} rating"
            tests.append((test, f"the {what} is off its scale of {scale.min:g} to {scale.max:g}"))
    return f"(case {' '.join(f'when {test} then {quote_text(reason)}' for test, reason in tests)} end)"


def _outside(value: str, scale: Scale) -> str:
    return f"{value} not between '{scale.min!r}'::double and '{scale.max!r}'::double"
