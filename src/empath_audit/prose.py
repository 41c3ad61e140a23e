"""How numbers and lists are written. Rounding never moves a figure onto 0, 100% or its limit."""

from collections.abc import Sequence
from decimal import Decimal

MINUS = "\N{MINUS SIGN}"
ROUNDING_NOISE = 1e-12  # what floating point leaves of an exact 0 or 1


def amount(value: float, unit: str, *, limit: float | None = None) -> str:
    """`12.3%` for a share, `12.3` for percentage points, `0.123` for a number."""
    if unit == "seconds":
        return plain(value)
    scale, decimals = (1, 3) if unit == "number" else (100, 1)
    landmarks = [0.0, 1.0, -1.0] if limit is None else [0.0, 1.0, -1.0, limit]
    nearest = min(landmarks, key=lambda landmark: abs(value - landmark))
    if abs(value - nearest) < ROUNDING_NOISE:
        digits = plain(nearest * scale)
    else:
        while round(value * scale, decimals) == round(nearest * scale, decimals):
            decimals += 1
        digits = f"{value * scale:.{decimals}f}"
    return digits.replace("-", MINUS) + ("%" if unit == "share" else "")


def measure(value: float, unit: str, *, limit: float | None = None) -> str:
    """An amount that can stand alone: percentage points are named."""
    return amount(value, unit, limit=limit) + (" points" if unit == "points" else "")


def percent(value: float) -> str:
    return amount(value, "share")


def share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "undefined"


def plain(value: float) -> str:
    """A setting or a score as someone would type it, with no exponent or trailing zeros."""
    return f"{Decimal(f'{value:.12g}'):f}".replace("-", MINUS)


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
