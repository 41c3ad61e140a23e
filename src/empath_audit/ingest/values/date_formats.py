"""From the shape of a written date, in which every digit is 9, to the strptime format that reads it."""

import re
from dataclasses import dataclass

#: The orders that three short numbers can have, in strptime's letters.
ORDERS = ("dmy", "mdy", "ymd")

_SHORT_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_LONG_MONTHS = "january|february|march|april|june|july|august|september|october|november|december"
_MONTH = rf"(?:(?P<B>{_LONG_MONTHS})|(?P<b>{_SHORT_MONTHS})t?\.?)"
_WEEKDAY = r"(?:(?:(?P<A>(?:mon|tues|wednes|thurs|fri|satur|sun)day)|(?P<a>mon|tue|wed|thu|fri|sat|sun)\.?),?\s+)?"
_DAY = r"(?P<d>99?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:(?P<Y>9999)|(?P<y>99))"
_ZONE = r"(?:\s*(?P<utc>z|utc|gmt))?(?:\s*(?P<z>[+-]99(?::?99)?)(?:\s+utc|\[[a-z_/]+\]|\s+\([a-z ]+\))?)?"
_CLOCK = (
    r"(?P<H>99?)(?:[:.](?P<M>99)(?:[:.](?P<S>99)(?:[.,](?:(?P<f>9{1,6})|(?P<n>9{7,9})))?)?|(?=\s*[ap]m))"
    rf"(?:\s*(?P<p>[ap]m))?{_ZONE}"
)
_THEN_CLOCK = rf"(?:(?:t|[:_]|,?\s+(?:at\s+|-\s+)?){_CLOCK})?"
_FORMS = [
    re.compile(rf"\s*{_WEEKDAY}{form}\s*", re.IGNORECASE)
    for form in (
        rf"(?P<Y>9999)[-/.年]\s?(?P<m>99?)[-/.月]\s?(?P<d>99?)[.日]?{_THEN_CLOCK}",
        rf"(?P<Y>9999)(?P<m>99)(?P<d>99)[t _-](?P<H>99):?(?P<M>99)(?::?(?P<S>99))?{_ZONE}",
        rf"(?P<first>99?)[-/.]\s?(?P<second>99?)[-/.]\s?(?:(?P<Y>9999)|(?P<third>99)){_THEN_CLOCK}",
        rf"{_DAY}(?:[-/]|\s+of\s+|\s*){_MONTH}(?:[-/]|,?\s*){_YEAR}{_THEN_CLOCK}",
        rf"{_MONTH}(?:[-/]|\s+){_DAY}(?:[-/]|,\s*|\s+){_YEAR}{_THEN_CLOCK}",
        rf"(?P<Y>9999)[-/ ]{_MONTH}[-/ ]{_DAY}{_THEN_CLOCK}",
        rf"{_MONTH}\s+{_DAY}\s+{_CLOCK}\s+(?P<Y>9999)",
    )
]
_PATTERNS = {
    "Y": r"\d{4}",
    "f": r"\d{1,6}",
    "n": r"\d{7,9}",
    "z": r"[+-](?:0\d|1[0-4])(?::?[0-5]\d)?",
    # "May" is a short name in a column of long ones, so each kind must match only its own.
    "b": f"(?i:{_SHORT_MONTHS})",
    "B": f"(?i:{_LONG_MONTHS})",
    "a": "[A-Za-z]{3}",
    "A": "[A-Za-z]{6,}",
    "p": "[AaPp][Mm]",
}


@dataclass(frozen=True)
class Spelling:
    pattern: str  # matches the values that are spelt so; strptime alone would take 26 for a four-digit year
    format: str
    instant: bool  # it gives an offset, or says UTC
    ambiguous_order: bool  # day and month are both numbers, and only the column can tell which is which
    padded: bool


def spelling(shape: str, order: str) -> Spelling | None:
    """How to read values of this shape, taking an ambiguous day, month and year in `order`. None if it is no date."""
    match = next((match for form in _FORMS if (match := form.fullmatch(shape))), None)
    if match is None:
        return None
    found = {name for name, text in match.groupdict().items() if text}
    if order == "ymd" and {"first", "Y"} <= found:
        return None
    letters = dict(zip(("first", "second", "third"), order, strict=True)) | {"H": "I" if "p" in found else "H"}
    pattern, format, end = "", "", 0
    for name in sorted(found - {"utc"}, key=match.start):
        between, end = shape[end : match.start(name)], match.end(name)
        pattern += _literal(between) + _PATTERNS.get(name, r"\d\d?")
        format += f"{between}%{letters.get(name, name)}"
    pattern, format = pattern + _literal(shape[end:]), (format + shape[end:]).strip()
    return Spelling(pattern, format, bool(found & {"utc", "z"}), "first" in found, shape != shape.strip())


def _literal(text: str) -> str:
    return rf"\Q{text}\E" if text else ""
