"""How numbers and lists are written. Rounding never moves a figure onto 0, 100% or its limit."""

import re
from collections.abc import Sequence
from decimal import Decimal

MINUS = "\N{MINUS SIGN}"
ROUNDING_NOISE = 1e-12  # what floating point leaves of an exact 0 or 1
_KEEPS_CAPITALS = re.compile(
    r"[A-Z]{2}|(Brier|Cohen|E-value|Empathic|Empathy Index|Krippendorff|Mantel|Pearson|Spearman)\b"
)


def rounded(value: float, unit: str, *, limit: float | None = None) -> Decimal:
    """The digits that are shown: 12.3 for a share or a difference of 0.123, and 0.123 for such a number."""
    if unit in ("seconds", "count"):
        return _shortest(value)
    scale, decimals = (1, 3) if unit == "number" else (100, 1)
    landmarks = [0.0, 1.0, -1.0] if limit is None else [0.0, 1.0, -1.0, limit]
    nearest = min(landmarks, key=lambda landmark: abs(value - landmark))
    if abs(value - nearest) < ROUNDING_NOISE:
        return _shortest(nearest * scale)
    while round(value * scale, decimals) == round(nearest * scale, decimals):
        decimals += 1
    return Decimal(f"{value * scale:.{decimals}f}")


def amount(value: float, unit: str, *, limit: float | None = None) -> str:
    """`12.3%` for a share, `12.3` for percentage points, `0.123` for a number."""
    return f"{rounded(value, unit, limit=limit):f}".replace("-", MINUS) + ("%" if unit == "share" else "")


def measure(value: float, unit: str, *, limit: float | None = None) -> str:
    """An amount that can stand alone: percentage points are named."""
    return amount(value, unit, limit=limit) + (" points" if unit == "points" else "")


def percent(value: float) -> str:
    return amount(value, "share")


def share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "undefined"


def plain(value: float) -> str:
    """A setting or a score as someone would type it, with no exponent or trailing zeros."""
    return f"{_shortest(value):f}".replace("-", MINUS)


def _shortest(value: float) -> Decimal:
    return Decimal(f"{value:.12g}")


def band(low: float, high: float) -> str:
    """A band of scores, with as few digits as keep its ends apart."""
    if low == high:
        return plain(low)
    digits = next((d for d in range(3, 12) if f"{low:.{d}g}" != f"{high:.{d}g}"), 12)
    return "–".join(plain(float(f"{end:.{digits}g}")) for end in (low, high))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], *, most: int = 5, joiner: str = "and") -> str:
    """`a, b and c`, ending in `and 4 more` if the list is long."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(label: str) -> str:
    return f"“{label}”"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    """For the middle of a sentence. A name or an abbreviation keeps its capitals."""
    return text if _KEEPS_CAPITALS.match(text) else text[:1].lower() + text[1:]
