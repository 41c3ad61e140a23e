"""Runs the alternative annotator test on each construct. Nothing that it returns tells one person from another."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts
from empath_audit.analyses.stand_in.duels import FEWEST_CASES, FEWEST_PEOPLE, Duels
from empath_audit.metrics.definition import Definition
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.slices import column
from empath_audit.stats.intervals import rate_interval

WIN_RATE, ADVANTAGE = "alt_test_win_rate", "alt_test_advantage"
#: The strictest of the three that the test's authors suggest.
DEFAULT_MARGIN = 0.1
TOO_FEW = f"It needs {FEWEST_PEOPLE} people who each share {FEWEST_CASES} cases with the model and with another person."
NOT_RANDOM = "It needs a random sample, and the labelled cases were drawn within each decision of the model."

METRICS = {
    WIN_RATE: Definition(
        "Win rate in the alternative annotator test",
        "Share of people whose lead over the model, in coming closer to the other people, is clearly under the margin",
        "From a half, the model can stand in for one labeller, within the margin. That is not equality.",
        "None: it is the share of one-sided t-tests that reject, under Benjamini-Yekutieli at 0.05",
        "share",
        observed_only=False,
    ),
    ADVANTAGE: Definition(
        "Advantage probability",
        "Mean over people of the share of their cases on which the model was at least as close to the other people",
        "It ranks judges on the same cases, and takes no margin. Ties count for the model, so a half is not parity.",
        "The mean of the ends of each person's rate interval, which is cautious",
        "share",
        observed_only=False,
    ),
}


@dataclass(frozen=True)
class PanelTest:
    """Of one construct, or of the classes."""

    construct: str | None
    outcome: Literal["passed", "failed", "open"]
    people: int  # who were tested
    wins: int
    losses: int
    left_out: int  # people with too few cases
    typical_cases: int  # the median of the tested people's
    person_closer: float  # these two are shares of cases, as means over people
    model_closer: float


@dataclass(frozen=True)
class StandIn:
    margin: float = DEFAULT_MARGIN
    declared: bool = False
    tests: tuple[PanelTest, ...] = ()


def has_both_sides(design: Design) -> bool:
    return {"human", "model"} <= set(design.ratings.raters if design.ratings else design.deciders)


def _count(window: Counting) -> tuple[pl.DataFrame, float | None] | None:
    design = window.design
    if not (has_both_sides(design) and design.cases_repeat and design.has_reviewer):
        return None
    return sql.select(window.con, "stand_in/duels", rated=bool(design.ratings)), window.settings.stand_in_margin


def _derive(shared: SharedCounts, counted: tuple[pl.DataFrame, float | None]) -> Derived:
    design, (table, declared) = shared.design, counted
    margin = DEFAULT_MARGIN if declared is None else declared
    names: dict[int, str | None] = {0: None}
    if design.ratings:
        rated = enumerate(design.ratings.constructs)
        names = {index: own.name for index, own in rated if not {"human", "model"} & set(own.lacks)}
    tests, by_construct = [], []
    for index, name in names.items():
        everyone = table.filter(construct=index)
        tested = everyone.filter(pl.col("n") >= FEWEST_CASES)
        refusal = NOT_RANDOM if design.by_model else TOO_FEW if tested.height < FEWEST_PEOPLE else None
        if refusal:
            blank = FigureSet.single(WIN_RATE, "pair", None, [np.nan] * 3, 0, refusal)
            by_construct.append((name, [blank, replace(blank, metric=ADVANTAGE)]))
            continue
        duels = Duels(*(column(tested, own) for own in ("n", "person_closer", "model_closer")))
        tests.append(_test(name, duels, margin, everyone.height - tested.height))
        by_construct.append((name, _figures(duels, margin)))
    detail = StandIn(margin, declared is not None, tuple(tests))
    return Derived(detail=detail, by_construct=by_construct) if design.ratings else Derived(by_construct[0][1], detail)


def _test(construct: str | None, duels: Duels, margin: float, left_out: int) -> PanelTest:
    losses = int(duels.losses(margin))
    return PanelTest(
        construct,
        "passed" if duels.passes(margin) else "failed" if 2 * losses > duels.people else "open",
        duels.people,
        int(duels.wins(margin)),
        losses,
        left_out,
        int(np.median(duels.n)),
        float((duels.person_closer / duels.n).mean()),
        float((duels.model_closer / duels.n).mean()),
    )


def _figures(duels: Duels, margin: float) -> list[FigureSet]:
    """`n` counts the judgements of the people who were tested."""
    n, rate = int(duels.n.sum()), (int(duels.wins(margin)) / duels.people, np.nan, np.nan)
    advantage = [float(own.mean()) for own in (duels.advantage, *rate_interval(duels.advantage, duels.n))]
    return [
        FigureSet.single(WIN_RATE, "pair", None, rate, n, None, note=f"At a margin of {margin:g}."),
        FigureSet.single(ADVANTAGE, "pair", None, advantage, n, None, note="The interval holds for these people."),
    ]


ANALYSIS = Analysis[tuple[pl.DataFrame, float | None]](
    "stand_in",
    METRICS,
    count=_count,
    derive=_derive,
    by_model="own",  # it refuses, with its own reason
    stored={"stand_in.StandIn": StandIn, "stand_in.PanelTest": PanelTest},
)
