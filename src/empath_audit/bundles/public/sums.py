"""A group's counts that are sums of others. Each band of their own would be one more equation for a reader to solve."""

from collections.abc import Iterator

import polars as pl

from empath_audit.bundles.public.bands import OF_RATE
from empath_audit.metrics.design import Design

_Count = tuple[str, str, str]  # metric, subject and part
_EVENTS, _OTHERS = OF_RATE
_WHO_WAS_RIGHT = ("both_right", "contextual_gap", "cognitive_correction", "structural_error")
_KEY = ["metric", "subject", "part", "attribute", "group"]


def _sums(design: Design) -> Iterator[tuple[_Count, list[_Count]]]:
    both, human, model, neither = right = [(metric, "pair", _EVENTS) for metric in _WHO_WAS_RIGHT]
    yield from (((own[0], "pair", _OTHERS), [other for other in right if other != own]) for own in right)
    yield ("accuracy_difference", "pair", "level"), [both, neither]
    for subject, alone, other in (("human", human, model), ("model", model, human)):
        yield ("complete_accuracy", subject, _EVENTS), [both, alone]
        yield ("complete_accuracy", subject, _OTHERS), [neither, other]
    if len(design.classes) > 2:
        return
    for subject in design.challenger_subjects:
        yield ("swapped_share", subject, _EVENTS), [(f"swapped_{way}_share", subject, _EVENTS) for way in ("in", "out")]
    for part, opposite in (OF_RATE, OF_RATE[::-1]):
        yield (
            ("agreement", "pair", part),
            [(f"override_to_{to}", "pair", opposite) for to in ("favourable", "unfavourable")],
        )
        for subject in (*design.subjects, *design.challenger_subjects):
            yield ("accuracy", subject, part), [("tpr", subject, part), ("fpr", subject, opposite)]


def with_sums(design: Design, counts: pl.DataFrame) -> pl.DataFrame:
    """Each such count has the sum of its terms' bands, where all of those are there."""
    rows = [(*total, *term, len(terms)) for total, terms in _sums(design) for term in terms]
    totals = [f"{name}_total" for name in _KEY[:3]]
    terms = counts.drop_nulls(["group", "at_most"]).filter(pl.col("stratum").is_null())
    terms = terms.join(pl.DataFrame(rows, [*totals, *_KEY[:3], "terms"], orient="row"), _KEY[:3])
    terms = terms.filter(pl.len().over(*totals, *_KEY[3:]) == pl.col("terms"))
    sums = terms.group_by(*totals, *_KEY[3:]).agg(pl.sum("at_least", "at_most"), pl.any("redacted"))
    return counts.update(sums.rename(dict(zip(totals, _KEY, strict=False))), _KEY)
