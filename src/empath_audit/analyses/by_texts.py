"""The figures of texts that people wrote, and of texts that a model wrote, as rows beside those of all texts.

Each part is audited alone. Its rows differ from the pooled ones by their subject, as in `human_texts:model`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from empath_audit.analyses.registry import ANALYSES
from empath_audit.metrics.design_ratings import GENERATION, TEXTS
from empath_audit.metrics.results import Results

POOLED = tuple(own.name for own in ANALYSES if own.all_texts)

_SUBJECT = pl.col("subject")
#: Of rows of figures: the origin of a part's row, or null; and its subject without that.
ORIGIN = _SUBJECT.str.extract(f"^(human|model){TEXTS}")
PLAIN_SUBJECT = _SUBJECT.str.replace(f"^(human|model){TEXTS}", "")
#: The generation gap compares the two parts, so neither has one.
_OF_BOTH = pl.col("metric").is_in(GENERATION)


def with_parts(whole: Results, parts: Mapping[str, Results]) -> Results:
    """`parts` are by origin."""
    if not parts:
        return whole
    rows = [
        own.figures.filter(~_OF_BOTH).with_columns(subject=origin + TEXTS + _SUBJECT) for origin, own in parts.items()
    ]
    people = replace(parts["human"], figures=whole.figures.clear(), own_counts={}) if len(parts) > 1 else None
    return replace(whole, figures=pl.concat([whole.figures, *rows]), people=people)


def leading(figures: pl.DataFrame) -> pl.DataFrame:
    """The rows that claims rest on, under their plain subjects: in a period with both origins, people's texts'."""
    mixed = ORIGIN.drop_nulls().n_unique() > 1
    mixed = mixed.over("period") if "period" in figures.columns else mixed
    kept = pl.when(mixed & ~_OF_BOTH).then(ORIGIN.eq_missing("human")).otherwise(ORIGIN.is_null())
    return figures.filter(kept).with_columns(texts=ORIGIN, subject=PLAIN_SUBJECT)


def of_people(whole: Results, origins: Collection[str]) -> Results:
    """The audit of people's texts, where a model wrote others. With one origin, that of all texts, without its part."""
    if len(origins) == 1:
        return replace(whole, figures=whole.figures.filter(ORIGIN.is_null()))
    if whole.people is None:
        return whole
    packages = tuple(f"{__package__}.{name}." for name in POOLED)
    pooled = (own for own in whole.details if type(own).__module__.startswith(packages))
    return replace(
        whole.people,
        figures=leading(whole.figures),
        details=(*whole.people.details, *pooled),
        whole=replace(whole, people=None),
    )
