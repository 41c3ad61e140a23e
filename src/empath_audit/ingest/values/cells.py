"""A column of any type as text, and the words in it that mean "no value"."""

import re
from collections.abc import Collection

from empath_audit import sql
from empath_audit.text import MISSING_WORDS, fold

_SQL = sql.macros("ingest/values/cells")
_NUMBER_TYPE = re.compile(r"FLOAT|DOUBLE|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+, ?\d+\)")


def is_number(type: str) -> bool:
    return bool(_NUMBER_TYPE.fullmatch(type))


def text_sql(column: str, type: str, *, comma: bool = False) -> str:
    """The column as VARCHAR, spelt as a CSV file would have it; null where it is blank or NaN."""
    text: str = _SQL.as_text(sql.quote_name(column), type).strip()
    return _SQL.with_decimal_comma(text) if comma else text


def absent_sql(text: str, missing: Collection[str]) -> str:
    """True where the VARCHAR expression is null, a usual word for "no value", or one of `missing`."""
    words = {*MISSING_WORDS, *map(fold, missing), *(word.strip().lower() for word in missing)}
    return str(_SQL.is_missing(text, sorted(words), declared=bool(missing)))
