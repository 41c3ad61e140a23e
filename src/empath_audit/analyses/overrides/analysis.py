"""The review runs where the settings map a unit or a reason. It counts cells of like cases, and then compares them."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.analyses.overrides import reasons
from empath_audit.analyses.overrides.compare import MEASURED, as_overrides, judged, measure_sides
from empath_audit.analyses.overrides.counting import select_reviewed
from empath_audit.analyses.overrides.remainders import remainders
from empath_audit.analyses.overrides.review import FILE, ONE_PERSON, OverrideReview, Remainder
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts

Sides = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class OverrideCounts:
    review: OverrideReview  # as yet without its table
    cells: list[Sides]  # for each attribute
    reason_cells: list[Sides]
    given: pl.DataFrame | None  # overrides by unit, side and reason
    named: list[str]


def count(window: Counting) -> OverrideCounts | None:
    con, design, columns = window.con, window.design, window.settings.columns
    if not (columns.unit or columns.override_reason) or design.labellers:
        return None
    reviewed, attributes = select_reviewed(con, design), range(len(design.attributes))
    units = sql.select(con, "overrides/units")
    # Such a unit's figures are one person's, and so they are published only together.
    alone = units.filter("is_one_person")["unit"].to_list()
    together = pl.lit(ONE_PERSON if len(alone) > 1 else None, pl.String)
    unit = pl.when(pl.col("unit").is_in(alone)).then(together).otherwise("unit").alias("unit")

    def cells(index: int, *, reasons: bool = False) -> Sides:
        return {side: own.with_columns(unit) for side, own in reviewed.cells(index, reasons=reasons).items()}

    given = sql.select(con, "overrides/reasons").with_columns(unit) if columns.override_reason else None
    named, free_text = ([], False) if given is None else reasons.nameable(given, design.min_group)
    [(without_unit,)] = con.sql("select count(*) from _reviewed where unit is null").fetchall()
    review = OverrideReview(
        alike_in=(*(own.name for own in window.factors if own.value), *(own.name for own in design.strata)),
        scored=any(shape["span"] for shape in reviewed.shapes.values()),
        units=units.height,
        one_person_units=len(alone),
        without_unit=without_unit if columns.unit else 0,
        free_text=free_text,
    )
    by_reason = [cells(index, reasons=True) for index in attributes if given is not None]
    return OverrideCounts(review, list(map(cells, attributes)), by_reason, given, named)


def derive(shared: SharedCounts, counted: OverrideCounts) -> Derived:
    design = shared.design
    pairs = list(zip(counted.cells, design.attributes, strict=True))
    table = judged(pl.concat([MEASURED.to_frame(), *(measure_sides(*pair) for pair in pairs)]), design.min_group)
    tables = [as_overrides(table)]
    if counted.given is not None:
        by_reason = list(zip(design.attributes, counted.reason_cells, strict=True))
        tables += [
            reasons.tally(counted.given, counted.named),
            reasons.uneven(by_reason, counted.named, design.min_group),
        ]
    left = tuple(own for pair in pairs for own in remainders(*pair, table))
    return Derived(detail=replace(counted.review, table=pl.concat(tables), remainders=left))


ANALYSIS = Analysis[Any](
    "overrides",
    needs=("human", "model", "favourable"),
    count=count,
    derive=derive,
    stored={"overrides.review.OverrideReview": OverrideReview, "overrides.review.Remainder": Remainder},
    file=(FILE, OverrideReview.as_csv),
)
