"""Groups whose name says that the attribute was not given, and that are compared as if they were a group of people."""

from collections.abc import Iterator

import polars as pl

from empath_audit.ingest.values.not_given import means_not_given
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.metrics.doubt import Doubt
from empath_audit.prose import listed, quoted


def not_given(design: Design, figures: pl.DataFrame) -> Iterator[Doubt]:
    """Only where it takes part: a small group is left out of ratios and gaps already."""
    for attribute in design.attributes:
        own = figures.filter(attribute=attribute.name)
        if own.drop_nulls(["value", "high_group"]).is_empty():
            continue
        compared = set(own.filter(status="ok")["group"]) - {UNKNOWN}
        if names := [quoted(group) for group in attribute.groups if group in compared and means_not_given(group)]:
            yield Doubt(
                f"For {attribute.name}, {listed(names, joiner='or')} seems to mean “not given”, yet it is compared as "
                "a group, so it can set a ratio or a gap. To count it as unknown, list the log's value under "
                f"groups.{attribute.name}.missing.",
                f"{attribute.name} {listed(names, joiner='or')} is compared as a group, and may mean “not given”",
                attribute=attribute.name,
            )
