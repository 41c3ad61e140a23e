"""Counts every subject's decisions by stratum. The stratum is counted as if it were one more attribute."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from empath_audit import sql
from empath_audit.analyses.adjusted.stratified import FAVOURABLE, POSITIVE, Stratified
from empath_audit.analyses.seam import Counting
from empath_audit.errors import SettingsError
from empath_audit.metrics.counts import Tally, slicings
from empath_audit.metrics.design import Attribute, Design
from empath_audit.metrics.slices import Groups, all_groups
from empath_audit.warehouse.counts.slicing import regroup, tally
from empath_audit.warehouse.counts.tables import fill_cases

MOST_STRATA = 500


def count_strata(window: Counting) -> list[Stratified]:
    """For each subject: everyone, then each attribute."""
    con, design = window.con, window.design
    columns = [f"s{index}" for index in range(len(design.strata))]
    found = sql.select(con, "adjusted/strata", {"most": MOST_STRATA + 1}, columns=columns)
    names = _names(design, found)
    if not names:
        return []
    wider = replace(design, attributes=(*design.attributes, Attribute("stratum", names)))
    singles = all_groups(design, window.counts.decisions.cells)[: len(design.attributes) + 1]
    tallies: dict[str, Tally] = {}
    sql.store(con, "adjusted_strata", found.with_row_index("stratum"))
    try:
        for (by_case, clusters), subjects in _counted_alike(window).items():
            if by_case:
                fill_cases(con, design, columns)
            source = "count_case_decisions" if by_case else "judgements"
            sql.execute(con, "adjusted/stratified", source=source, columns=columns, place=len(design.attributes))
            counted = tally(con, wider, "adjusted_stratified", {own: own for own in subjects.values()}, clusters)
            tallies |= {subject: regroup(counted, decision=_coded(design, own)) for subject, own in subjects.items()}
    finally:
        sql.execute(con, "adjusted/clean_up")
    return [own for subject in compared_subjects(design) for own in _split(subject, tallies[subject], wider, singles)]


def _names(design: Design, strata: pl.DataFrame) -> tuple[str, ...]:
    if strata.height > MOST_STRATA:
        raise SettingsError(
            f"strata: the values of these columns combine into more than {MOST_STRATA} strata, and each would get its "
            "own figures. Keep the columns to audit within, such as the job or product, and list the rest under "
            "`factors`."
        )
    names = tuple(
        " & ".join(column.groups[value] for column, value in zip(design.strata, values, strict=True))
        for values in strata.iter_rows()
    )
    if len(set(names)) < len(names):
        raise SettingsError(
            "strata: two strata would have the same name, since a value holds ' & '. Rename that value with `values`."
        )
    return names


def _counted_alike(window: Counting) -> dict[tuple[bool, tuple[str, ...]], dict[str, str]]:
    """Subjects with their columns, by whether each case counts once and by the clusters that their raw rates have."""
    design, counts = window.design, window.counts
    clusters = {own: tuple(counts.funnel.get(own, counts.decisions).profiles) for own in design.subjects}
    found: dict[tuple[bool, tuple[str, ...]], dict[str, str]] = {}
    for subject, column in compared_subjects(design).items():
        way = (design.cases_repeat, ()) if subject == "model" else (False, clusters[subject])
        found.setdefault(way, {})[subject] = column
    return found


def compared_subjects(design: Design) -> Mapping[str, str]:
    """A first decision, made before the advice was seen, takes no effect."""
    return {subject: column for subject, column in design.subjects.items() if subject != "human_initial"}


def _coded(design: Design, column: str) -> pl.Expr:
    classes = range(len(design.classes))
    codes = {own: FAVOURABLE * (own in design.favourables) + POSITIVE * (own == design.positive) for own in classes}
    return pl.col(column).replace_strict(codes, default=-1, return_dtype=pl.Int8)


def _split(subject: str, counted: Tally, wider: Design, singles: Sequence[Groups]) -> Iterator[Stratified]:
    last, strata = len(wider.attributes) - 1, wider.attributes[-1].groups
    for index, groups in enumerate(singles, -1):
        slicing = slicings(wider).index((index, last) if groups.attribute else (last,))
        cells = counted.cells.filter(slicing=slicing).drop("slicing")
        cells = cells.with_columns(stratum=pl.col("key") % len(strata), key=pl.col("key") // len(strata))
        key = pl.col(f"g{index}") if groups.attribute else pl.lit(0)
        profiles = {kind: own.with_columns(stratum=f"g{last}", key=key) for kind, own in counted.profiles.items()}
        yield Stratified(subject, groups, strata, cells.sort("stratum", "key", "decision"), profiles)
