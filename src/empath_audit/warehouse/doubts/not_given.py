"""Groups whose name says that the attribute was not given, and that are compared as if they were a group of people."""

import re
from collections.abc import Iterator

import polars as pl

from empath_audit.ingest.accounting import Doubt
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.prose import listed, quoted
from empath_audit.text import fold

_TOLD = (
    "available|applicable|provided|given|stated|specified|reported|recorded|collected|disclosed|known|answered|"
    "indicated|identified|declared|supplied|obtained|captured|asked|set"
)
_TELL = "say|answer|state|disclose|respond|specify|provide|identify|self identify|report|share|reply|tell"
#: These are sought anywhere in a name, as in "Sex Not Available".
_PHRASE = re.compile(
    rf"\b(not ({_TOLD})|un(known|specified|disclosed|reported|stated|recorded|available|declared)|declined?|refused|"
    rf"(not|no|don t|dont)( wish| want)?( to)? ({_TELL})|no (response|data|information|co applicant)|"
    r"(do not|don t|dont) know|unable to (obtain|determine|collect)|missing|withheld)\b"
)
#: These must be the whole name. "None" and "Other" are real answers.
_WORD = re.compile(r"#?n/a|n\.a\.?|na|<na>|nan|null|\\n|unk|\(?blank\)?|[-?.]+|-9+|999+")


def means_not_given(group: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", fold(group)))
    return group != UNKNOWN and bool(_WORD.fullmatch(fold(group)) or _PHRASE.search(words))


def not_given(design: Design, figures: pl.DataFrame) -> Iterator[Doubt]:
    """Only where it takes part: a small group is left out of ratios and gaps already."""
    for attribute in design.attributes:
        own = figures.filter(attribute=attribute.name)
        if own.drop_nulls(["value", "high_group"]).is_empty():
            continue
        compared = set(own.filter(status="ok")["group"])
        if names := [quoted(group) for group in attribute.groups if group in compared and means_not_given(group)]:
            yield Doubt(
                f"For {attribute.name}, {listed(names, joiner='or')} seems to mean “not given”, yet it is compared as "
                "a group, so it can set a ratio or a gap. To count it as unknown, list the log's value under "
                f"groups.{attribute.name}.missing.",
                f"{attribute.name} {listed(names, joiner='or')} is compared as a group, and may mean “not given”",
                attribute=attribute.name,
            )
