"""What a spreadsheet makes of a case id that it takes for a number, a date or a formula, as on opening a CSV file."""

import re
from collections import Counter
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE = re.compile(rf"\d{{1,4}}([-/.:t ]\d{{1,4}}){{1,5}}|(\d{{1,2}}[-/ ]?)?{_MONTH}([-/ ]?\d{{1,4}})?")
_SERIAL_DAY = re.compile(r"\d{5}([.,]\d+)?")
_RESULT = re.compile(r"#.+|err:\d+|true|false|[-\d.,e+]+")


def could_become(case_id: str, cell: str) -> bool:
    case_id, cell = case_id.casefold(), cell.casefold().removeprefix("'")
    if case_id == cell:
        return True
    if _NUMBER.fullmatch(case_id):
        readings = (cell.replace(",", "."), re.sub(r"[, ]", "", cell))
        if any(_rounds_to(Decimal(case_id), own) for own in readings if _NUMBER.fullmatch(own)):
            return True
    elif case_id.startswith(("=", "+", "-", "@")):
        return cell == f"={case_id}" or bool(_RESULT.fullmatch(cell))
    if _DATE.fullmatch(case_id) and not _NUMBER.fullmatch(case_id):
        return bool(_SERIAL_DAY.fullmatch(cell)) or _date_parts(case_id) <= _date_parts(cell)
    return False


def _rounds_to(number: Decimal, cell: str) -> bool:
    """A spreadsheet keeps 15 digits, and shows fewer beside an exponent."""
    shown = Decimal(cell)
    last_digit = int(shown.as_tuple().exponent) if "e" in cell else number.adjusted() - 14
    return abs(number - shown) < Decimal(10) ** last_digit


def _date_parts(text: str) -> Counter[int]:
    """In any order, with a month as its number and a year without its century."""
    parts = re.findall(rf"\d{{1,4}}|{_MONTH}", text)
    return Counter(int(part) % 100 if part.isdecimal() else _MONTHS.index(part[:3]) + 1 for part in parts)
