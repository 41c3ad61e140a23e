"""The lowest impact ratio within each stratum, and every other that is in breach."""

import polars as pl

from empath_audit.reports.blocks import Block, Cell, Table, Text, cell, notes, words
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, read_figures

LARGEST = 10  # strata shown, besides all that are in breach
_WHICH = "Each stratum has a row for the group with the lowest rate, and one for every other group that is in breach."


def blocks(evidence: Evidence) -> list[Block]:
    tables = [table for name in evidence.attributes if (table := _table(evidence, name)).rows]
    text = (
        "A gap in one stratum can vanish in the total. Each is screened by itself, and the verdicts allow for the "
        "number of strata, so an interval can lie below the screening level without being a breach."
        + " These ratios make no allowance for the factors."
        * bool(evidence.design.factors)
    )
    return [Text(text, title="Within each stratum"), *tables] if tables else []


def _table(evidence: Evidence, name: str) -> Table:
    own = evidence.figures.strata.filter(
        pl.col("subject").is_in(evidence.subjects), metric="impact_ratio", attribute=name
    )
    breach = pl.col("verdict").eq_missing("breach").any()
    strata = own.group_by("stratum", maintain_order=True).agg(pl.max("n"), breach=breach)
    kept = strata.filter(pl.col("breach") | (pl.col("n").rank("ordinal", descending=True) <= LARGEST))
    whole = pl.col("group").is_null()
    lowest = pl.col("low_group").filter(whole).first().over("stratum", "subject")
    rows = own.filter(whole | (pl.col("verdict").eq_missing("breach") & pl.col("group").ne_missing(lowest)))
    rows = rows.join(kept.with_row_index("place"), "stratum", maintain_order="left")
    rows = rows.sort(~pl.col("breach"), "place", ~whole, "value", maintain_order=True)
    ratios = read_figures(rows, evidence.figures.limits)
    order = [subject for subjects in evidence.populations for subject in subjects]
    ratios.sort(key=lambda ratio: order.index(ratio.subject))
    cut = f"{kept.height} of {strata.height:,} strata are shown: those in breach, and the largest. See metrics.csv."
    return Table(
        f"Within each stratum, by {name}",
        [" & ".join(column.name for column in evidence.design.strata), "Impact ratio", "Lower rate", "Highest rate"],
        [
            [
                words(ratio.stratum or "", evidence.label(ratio.subject)),
                cell(ratio, n=False),
                *(_rate(evidence, ratio, group) for group in (ratio.group or ratio.low_group, ratio.high_group)),
            ]
            for ratio in ratios
        ],
        [*[cut] * (kept.height < strata.height), _WHICH, *notes(ratios)],
    )


def _rate(evidence: Evidence, ratio: Figure, group: str | None) -> Cell:
    if group is None:
        return Cell("")
    return cell(evidence.figures.get("favourable_rate", ratio.subject, ratio.attribute, group, ratio.stratum), group)
