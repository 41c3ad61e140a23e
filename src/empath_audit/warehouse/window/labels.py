"""Weighs the labelled cases, where they were drawn within each of the model's decisions."""

from collections.abc import Sequence

from empath_audit import sql
from empath_audit.metrics.design import Design
from empath_audit.warehouse.window.ratings import show_as_judgements


def weigh_labels(con: sql.Connection, design: Design) -> None:
    """Fill the column `label_weight` of `judgements`."""
    if design.by_model:
        _weigh(con, [design.reference], "_judgements", sample=False)


def _weigh(con: sql.Connection, labels: Sequence[str], target: str, *, sample: bool) -> None:
    sql.execute(con, "warehouse/window/label_weights", labels=labels, target=target, sample=sample)
    show_as_judgements(con, target)
