"""A column of any type as text, and the words in it that mean "no value"."""

import re
from collections.abc import Collection, Iterable

from empath_audit.sql import quote_name, quote_text
from empath_audit.text import MISSING_WORDS, fold

PADDING = quote_text(" \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff")
_INTEGER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER")
_DECIMAL = re.compile(r"DECIMAL\(\d+, ?\d+\)")


def is_number(type: str) -> bool:
    return type in ("FLOAT", "DOUBLE") or bool(_INTEGER.fullmatch(type) or _DECIMAL.fullmatch(type))


def text_sql(column: str, type: str, *, comma: bool = False) -> str:
    """The column as VARCHAR, spelt as a CSV file would have it; null where it is blank or NaN."""
    if comma:
        return f"replace({text_sql(column, type)}, '.', ',')"
    cell = quote_name(column)
    if type in ("FLOAT", "DOUBLE"):
        whole = f"{cell} = trunc({cell}) and abs({cell}) < 1e18"
        digits = f"try_cast({cell} as bigint)::varchar"  # DuckDB may cast a whole dictionary, its NaN too
        return f"(case when isnan({cell}) then null when {whole} then {digits} else {cell}::varchar end)"
    if _DECIMAL.fullmatch(type):
        without_zeros = rf"regexp_replace({cell}::varchar, '\.0*$|(\.\d*[1-9])0+$', '\1')"
        return rf"regexp_replace({without_zeros}, '^(-?)(\.|$)', '\10\2')"
    if type == "BOOLEAN" or _INTEGER.fullmatch(type):
        return f"{cell}::varchar"
    if type == "BLOB":
        cell = f"coalesce(try(decode({cell})), {cell}::varchar)"
    elif type == "JSON":
        cell = f"({cell} ->> '$')"
    elif type.endswith("]") or type.startswith(("STRUCT", "MAP")):
        cell = f"to_json({cell})::varchar"
    elif type != "VARCHAR":
        cell = f"{cell}::varchar"
    # Comparing is far cheaper than trimming, and white space sorts before "!".
    return f"(case when {cell} >= '!' then {cell} when trim({cell}, {PADDING}) <> '' then {cell} end)"


def absent_sql(text: str, missing: Collection[str]) -> str:
    """True where the VARCHAR expression is null, a usual word for "no value", or one of `missing`."""
    words = {*MISSING_WORDS, *map(fold, missing), *(word.strip().lower() for word in missing)}
    folded = f"lower(trim({text}, {PADDING}))"
    if missing:
        folded = rf"regexp_replace(nfc_normalize({folded}), '[\s\pZ]+', ' ', 'g')"
        folded = rf"regexp_replace(replace({folded}, '−', '-'), '^([+-]?\d+)(,00?|\.0+)$', '\1')"
    return f"({text} is null or {among(folded, map(quote_text, sorted(words)))})"


def among(value: str, literals: Iterable[str]) -> str:
    """Like `in`, but never null, and never turned into a join, which would not keep the rows in order."""
    return f"(list_position([{', '.join(literals)}], {value}) is not null)"


def let(name: str, value: str, body: str) -> str:
    """`body` with `name` standing for `value`, which DuckDB would otherwise compute again in every branch."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"
