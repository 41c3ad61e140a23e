"""Finds the columns that only a sample has, and weighs a sample that was drawn within each of the model's decisions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from empath_audit import sql
from empath_audit.metrics.design import Design
from empath_audit.warehouse.window.ratings import show_as_judgements

#: Beside an outcome, people who decided this share of the cases are deciders with a few blanks, and no sample.
_NEARLY_ALL = 0.95


def label_shares(con: sql.Connection, labels: Sequence[str]) -> pl.DataFrame:
    """By `model` decision: its `cases`, and those that are `labelled` in all of these columns."""
    return sql.select(con, "warehouse/window/label_shares", labels=labels)


def with_labels(con: sql.Connection, design: Design) -> Design:
    """The design with its `sampled` columns. It also fills the column `label_weight` of `judgements`."""
    if not design.labelled:
        return design

    def is_sampled(label: str) -> bool:
        cases, labelled = label_shares(con, [label]).select(pl.sum("cases", "labelled")).row(0)
        return bool(labelled < cases * (1 if label == design.reference else _NEARLY_ALL))

    if design.by_model:
        _weigh(con, [design.reference], "_judgements", sample=False)
    design = replace(design, sampled=tuple(filter(is_sampled, design.labels)))
    return replace(design, influence=False) if design.labellers else design


@contextmanager
def only_labelled(con: sql.Connection, labels: Sequence[str]) -> Iterator[None]:
    """Meanwhile `judgements` is a weighted sample: the rows that have all of these columns."""
    _weigh(con, labels, "_labelled", sample=True)
    try:
        yield
    finally:
        show_as_judgements(con, "_judgements")
        con.execute("drop table _labelled")


def _weigh(con: sql.Connection, labels: Sequence[str], target: str, *, sample: bool) -> None:
    sql.execute(con, "warehouse/window/label_weights", labels=labels, target=target, sample=sample)
    show_as_judgements(con, target)
