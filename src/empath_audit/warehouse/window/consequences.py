"""Tells a column that follows from a disagreement, as its reason does, from one that describes the case."""

from collections.abc import Sequence

from empath_audit import sql
from empath_audit.metrics.design import UNKNOWN
from empath_audit.text import fold
from empath_audit.warehouse.window.features import Feature

#: What logs write in place of a reason where nobody overrode, after `fold`.
NOT_FILLED = (UNKNOWN, "none", "na", "-", "--", "no override", "not overridden", "not applicable", "no reason")
_FEWEST, _MOSTLY, _STRAYS = 5, 0.9, 0.02
_NOTE = (
    "The feature “{}” is left out: it is filled in only where people and the model disagree, so it follows from the "
    "disagreement. If it is the reason for an override, map it as `columns.override_reason`."
)


def follows_disagreement(agreeing: int, filled_agreeing: int, filled_differing: int) -> bool:
    """From the rows where both decided alike, and those of each kind in which the column is filled in."""
    nearly_all = filled_differing >= _MOSTLY * (filled_differing + filled_agreeing)
    return min(agreeing, filled_differing) >= _FEWEST and nearly_all and filled_agreeing <= _STRAYS * agreeing


def without_consequences(con: sql.Connection, features: Sequence[Feature]) -> tuple[Feature, ...]:
    """Leaves such features out, and drops their columns from `_judgements`."""
    blanks = {
        index: [code for code, name in enumerate(feature.categories) if fold(name) in NOT_FILLED]
        for index, feature in enumerate(features)
        if feature.value
    }
    kept = list(features)
    if not blanks or not {"human", "model"} <= set(con.table("_judgements").columns):
        return tuple(kept)
    [(agreeing, *filled)] = sql.fetch(con, "warehouse/window/filled", blanks=blanks)
    for index, counts in zip(blanks, filled, strict=True):
        if follows_disagreement(agreeing, *counts):
            kept[index] = Feature(features[index].name, note=_NOTE.format(features[index].name))
            con.execute(f"alter table _judgements drop column f{index}")
    return tuple(kept)
