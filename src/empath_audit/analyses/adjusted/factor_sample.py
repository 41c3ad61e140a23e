"""The rows that each subject decided, and the bounded sample of them that models are fitted on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.adjusted.counting import compared_subjects
from empath_audit.analyses.seam import Counting
from empath_audit.stats.arrays import Floats, Ints, ratio
from empath_audit.warehouse.counts.slicing import group_columns

#: About this many rows are sampled from each group, and from each decision of a reference group.
SAMPLE = 20_000
#: With more groups than this, they share the sample that this many would have.
_FULLY_SAMPLED = 10


@dataclass(frozen=True)
class Covariates:
    """The columns that cases are compared on, with the name that a reader knows each by."""

    numbers: Sequence[str]
    categories: Mapping[str, int]  # how many levels each has
    strata: Sequence[str]  # together they are one of the categories
    names: Mapping[str, str]

    @classmethod
    def of(cls, window: Counting, factors: Mapping[str, int]) -> "Covariates":
        used, strata = {column: window.factors[place] for column, place in factors.items()}, window.design.strata
        names = {column: factor.name for column, factor in used.items()}
        categories = {column: len(factor.categories) + 1 for column, factor in used.items() if factor.codes}
        columns = [f"s{index}" for index in range(len(strata))]
        if len(strata) > 1:
            sql.execute(window.con, "adjusted/factor_strata", strata=columns)
            categories["stratum"] = sql.count(window.con, "factor_strata")
            names["stratum"] = " & ".join(own.name for own in strata)
        elif strata:
            categories["s0"], names["s0"] = len(strata[0].groups), strata[0].name
        return cls([column for column in used if column not in categories], categories, columns, names)


@dataclass(frozen=True)
class Decided:
    """Subjects that decided just the same rows. They share a sample, the models of membership and each scan."""

    subjects: Mapping[str, str]  # with their columns
    source: str
    census: pl.DataFrame

    def sizes(self, attribute: int, groups: int) -> Ints:
        return np.bincount(self.census[f"g{attribute}"], self.census["n"], groups).astype(np.int64)

    def classes(self, attribute: int, group: int, subject: str) -> Ints:
        """A group's unfavourable and favourable decisions."""
        own = self.census.filter(pl.col(f"g{attribute}") == group)
        return np.bincount(own[self.subjects[subject]].cast(pl.Int8), own["n"], 2).astype(np.int64)


def decided_rows(window: Counting, covariates: Covariates) -> Iterator[Decided]:
    con, design, groups = window.con, window.design, group_columns(window.design)
    subjects = {subject: design.subjects[subject] for subject in compared_subjects(design)}
    sources = {"judgements": subjects}
    if design.cases_repeat and "model" in subjects:
        factors = [column for column in covariates.names if column not in ("s0", "stratum")]
        columns = [*factors, *["weight"] * design.weighted]
        sql.execute(con, "adjusted/factor_cases", groups=[*groups, *covariates.strata], columns=columns)
        sources["factor_cases"] = {"model": subjects.pop("model")}
    for source, left in sources.items():
        shape = {"groups": groups, "favourable": design.favourables, "weighted": design.weighted}
        census = sql.select(con, "adjusted/factor_census", source=source, decisions=left.values(), **shape)
        while left:
            present = census[next(iter(left.values()))].is_not_null()
            alike = {subject: own for subject, own in left.items() if (census[own].is_not_null() == present).all()}
            left = {subject: own for subject, own in left.items() if subject not in alike}
            yield Decided(alike, source, census.filter(present))


def chance(rows: Ints, groups: int = 1) -> Floats:
    """Of being sampled, for a row among so many."""
    return np.minimum(ratio(SAMPLE * min(_FULLY_SAMPLED / groups, 1), rows, 1), 1)


@dataclass(frozen=True)
class HashedSample:
    """A line for each content, with the number of rows that have it. A fit takes the part that its chances pick."""

    lines: pl.DataFrame

    def __getitem__(self, column: str) -> np.ndarray:
        return self.lines[column].to_numpy()

    @cached_property
    def standing(self) -> Floats:
        """How many rows each line of the whole sample stands for."""
        return self.stands_for(self["chance"])

    def stands_for(self, chances: Floats) -> Floats:
        """The same in the part that each row has these chances to be in, and 0 outside it."""
        picked = np.minimum(self["n"] * chances, 1)
        return np.where(self["draw"] <= picked, ratio(self["n"], picked, 0), 0)


def take_sample(
    window: Counting,
    decided: Decided,
    covariates: Covariates,
    chances: Mapping[int, Floats],
    references: Mapping[int, int],
) -> HashedSample:
    """Also makes the view `factor_rows`. `chances` are by attribute and group, and 0 for one not compared."""
    con, design, groups = window.con, window.design, group_columns(window.design)
    decisions = [f"y{place}" for place in range(len(decided.subjects))]
    sql.execute(
        con,
        "adjusted/factor_rows",
        source=decided.source,
        groups=groups,
        clusters=list(window.counts.decisions.profiles) if decided.source == "judgements" else [],
        decisions=list(decided.subjects.values()),
        favourable=design.favourables,
        categories=covariates.categories,
        numbers=covariates.numbers,
        strata=covariates.strata,
        weighted=design.weighted,
        heaviest=decided.census["heaviest"].max(),
    )
    by_class = [
        (f"g{attribute}", group, decision, chance(decided.classes(attribute, group, subject)))
        for attribute, group in references.items()
        for subject, decision in zip(decided.subjects, decisions, strict=True)
    ]
    lines = sql.select(
        con,
        "adjusted/factor_sample",
        columns=[*groups, *decisions, *covariates.categories, *covariates.numbers, *["weight"] * design.weighted],
        chances={f"g{attribute}": own for attribute, own in chances.items()},
        reference_chances=by_class,
        whole=decided.census["n"].sum() <= SAMPLE * _FULLY_SAMPLED,
    )
    lines = lines.filter(pl.col("draw") < pl.col("n") * pl.col("chance"))
    return HashedSample(lines if design.weighted else lines.with_columns(weight=1.0))
