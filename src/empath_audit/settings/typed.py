"""Numbers, days, keywords and paths as people type them. A spelling that has two readings is refused."""

import os
import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, FiniteFloat

from empath_audit.text import fold_name

BACKSLASH = "inside double quotes, a backslash starts an escape such as \\n. Use 'single quotes', or / in a path."

_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def _number(value: Any) -> Any:
    if not isinstance(value, str) or _LIKE_THOUSANDS.fullmatch(value.strip()):
        return value
    return re.sub(r"^([+-]?\d+),(\d+)$", r"\1.\2", value.strip().replace("\N{MINUS SIGN}", "-"))


def _share(value: Any) -> Any:
    """Dividing by 100 could land beside the double that the same share has as a decimal."""
    percent = isinstance(value, str) and re.fullmatch(r"\s*([-+\N{MINUS SIGN}]?[\d.,]+)\s*%\s*", value)
    return f"{_number(percent[1])}e-2" if percent else _number(value)


def _count(value: Any) -> Any:
    """Pydantic alone would read 1.000 as one."""
    if isinstance(value, str) and _LIKE_THOUSANDS.fullmatch(value.strip()):
        raise ValueError("this can be about one or about a thousand. Write a whole number in digits alone")
    return value


def _day(value: Any) -> Any:
    """Pydantic alone would read 20260314 as seconds since 1970."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        return datetime.fromisoformat(value.strip()).date()
    words = " ".join(re.findall(r"\d+(?=st|nd|rd|th)|\d+|(?<!\w)[^\W\d]+", value))
    days = set()
    for format in _DAYS:
        with suppress(ValueError):
            days.add(datetime.strptime(words, format).date())
    if len(days) != 1:
        cause = "day and month could be in either order" if days else "this is not a day"
        raise ValueError(f"{cause}. Write it as 2026-03-14")
    return days.pop()


def _keyword(value: Any) -> Any:
    return fold_name(value).replace("-", "_") if isinstance(value, str) else value


def as_path(value: Any) -> Any:
    """A control character is what YAML leaves of `"logs\\new"`."""
    if isinstance(value, str) and re.search(r"[\x00-\x1f\x85\u2028\u2029]", value.strip()):
        raise ValueError(BACKSLASH)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def with_slashes(path: str, base: Path) -> str:
    """A path from Windows means the same on any host, unless a file there has a backslash in its name."""
    return path if "\\" not in path or os.path.lexists(base / path) else path.replace("\\", "/")


#: Each of these takes the last place in an `Annotated`, after any bounds.
AS_NUMBER, AS_SHARE, AS_COUNT = BeforeValidator(_number), BeforeValidator(_share), BeforeValidator(_count)
#: One of a few fixed words, in any case, and with spaces or hyphens for its underscores.
AS_KEYWORD = BeforeValidator(_keyword)

Number = Annotated[FiniteFloat, AS_NUMBER]
Day = Annotated[date, BeforeValidator(_day)]
