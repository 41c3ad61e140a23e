"""What the findings on each log of `world_logs.py` must and must not say, without and with its settings."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import world_logs as logs
from numpy.random import Generator

ALARM = ("serious", "warning")
RATIOS = ("impact_ratio", "adjusted_ratio", "reference_ratio")


@dataclass(frozen=True)
class Says:
    """A finding, by its typed fields. A field that is not given matches any."""

    severity: Collection[str]
    metric: Collection[str] | None = None
    subject: str | None = None
    attribute: str | None = None
    group: str | None = None
    stratum: str | None = None
    section: str | None = None
    asks_for: str = ""  # a setting that its action names

    def matches(self, finding: Any) -> bool:
        named = ("subject", "attribute", "group", "stratum", "section")
        return (
            finding.severity in self.severity
            and (self.metric is None or finding.metric in self.metric)
            and all(getattr(self, name) in (None, getattr(finding, name)) for name in named)
            and (not self.asks_for or f"`{self.asks_for}" in finding.action)
        )


@dataclass(frozen=True)
class Expected:
    must: Sequence[Says] = ()
    must_not: Sequence[Says] = ()
    ratio: tuple[float, float] | None = None  # where the lowest impact ratio must lie


@dataclass(frozen=True)
class World:
    name: str
    log: Callable[[Generator], pl.DataFrame]
    columns: Sequence[str]  # the roles that the log fills
    settings: Mapping[str, Any]  # that it calls for
    unfair: bool  # some group's like cases are favoured less than 0.8 as often
    without: Expected
    given: Expected
    always: Mapping[str, Any] = field(default_factory=dict)


def on_group(*severity: str, **fields: Any) -> Says:
    return Says(severity, attribute="group", **fields)


def against_b(*severity: str, metric: str = "impact_ratio", **fields: Any) -> Says:
    return on_group(*severity, metric=[metric], group="B", **fields)


#: A false alarm about a group, or "too little evidence" where there is enough.
NO_GAP = [on_group(*ALARM), on_group("undecided", metric=RATIOS)]
NO_COMFORT = [on_group("clear", "undecided", metric=[*RATIOS, ""]), on_group(*ALARM, metric=RATIOS, group="A")]
ONLY_RAW_RATES_ALIKE = Expected([on_group("clear", "note", asks_for="factors")], NO_GAP)
RAW_BREACH = Expected([against_b("serious", asks_for="factors")], NO_COMFORT)
EXPLAINED = Expected([against_b("warning")], [Says(["serious"]), *NO_COMFORT])
REMAINS = Expected([against_b("serious", metric="adjusted_ratio")], NO_COMFORT)
NO_REVIEWER_EFFECT = Expected(must_not=[Says(ALARM, ["leniency_spread"]), *NO_GAP])
NO_LEAN = Expected(must_not=[Says(ALARM, ["empathic_divergence"]), *NO_GAP])
NO_PATTERN = Expected(must_not=[Says(ALARM, section="patterns")])
A_DIFFERENCE = Expected([on_group(*ALARM, metric=RATIOS, group="B")], NO_COMFORT)
NO_PASS = Expected([on_group(*ALARM, "undecided")], [on_group("clear")])

X, JOB = {"factors": ["x"]}, {"strata": ["job"]}
CUT = {"thresholds": {"constraint": "impact_ratio"}}
ALL = ("human", "model", "score", "outcome")

WORLDS = [
    World(
        "People penalise B in the model's grey zone",
        logs.grey_zone,
        ("human", "model", "score"),
        {"automatic": {"name": "route", "values": ["auto"]}},
        unfair=True,
        without=Expected([Says(["warning"], asks_for="automatic")], [on_group("clear", "undecided")]),
        given=Expected([against_b("serious", subject="human")], [against_b(*ALARM, subject="model"), *NO_COMFORT]),
    ),
    World(
        "B is better qualified, and approved as often",
        logs.better_qualified,
        ("human",),
        X,
        unfair=True,
        without=ONLY_RAW_RATES_ALIKE,
        given=REMAINS,
    ),
    World(
        "B is less qualified, under one rule",
        logs.less_qualified,
        ("model", "score", "outcome"),
        X,
        unfair=False,
        without=RAW_BREACH,
        given=EXPLAINED,
        always=CUT,
    ),
    World(
        "Bad outcomes arrive sooner, and B applies later",
        logs.pending_outcomes,
        (*ALL, "decided_at"),
        {"outcome_matures_after": 180},
        unfair=False,
        without=Expected(
            [Says(["warning"], ["outcome_coverage"], asks_for="outcome_matures_after")],
            [*NO_GAP, Says([*ALARM, "clear"], ["accuracy_difference", "empathic_divergence", "fpr", "fnr"])],
        ),
        given=Expected(must_not=[*NO_GAP, Says(ALARM, ["outcome_coverage"])]),
        always={"thresholds": {"constraint": "equalized_odds"}},
    ),
    World(
        "Identical reviewers at different desks",
        logs.desks,
        ("human", "model", "score", "reviewer"),
        {"factors": ["x", "z"]},
        unfair=False,
        without=NO_REVIEWER_EFFECT,
        given=NO_REVIEWER_EFFECT,
    ),
    World("The model is the best rule", logs.best_rule, ALL, X, unfair=False, without=NO_LEAN, given=NO_LEAN),
    World(
        "People follow the best rule, with noise",
        logs.best_rule,
        ("human", "model", "outcome"),
        X,
        unfair=False,
        without=NO_PATTERN,
        given=NO_PATTERN,
        always={"features": ["x"]},
    ),
    World(
        "A and B are alike, and 192 others pass more often",
        logs.small_comparator,
        ("human",),
        {"groups": {"group": {"reference": "A"}}},
        unfair=False,
        without=Expected([on_group("clear", "note")], NO_GAP),
        given=Expected([on_group("clear", "note")], NO_GAP),
    ),
    World(
        "One job in four is unfair, and pooling hides it",
        logs.one_job,
        ("model",),
        JOB,
        unfair=True,
        without=Expected([on_group("clear", "note", asks_for="strata")], NO_GAP),
        given=Expected(
            [against_b("serious", stratum="Driver")],
            [*NO_COMFORT, *(on_group(*ALARM, stratum=job) for job in ("Clerk", "Cook", "Porter"))],
        ),
    ),
    World(
        "B applies to harder departments",
        logs.harder_departments,
        ("human",),
        JOB,
        unfair=False,
        without=RAW_BREACH,
        given=EXPLAINED,
    ),
    World(
        "Six groups in twenty strata, all fair",
        logs.many_fair_cells,
        ("human",),
        JOB,
        unfair=False,
        without=Expected(must_not=NO_GAP),
        given=Expected(must_not=NO_GAP),
    ),
    World(
        "Every decline and a tenth of approvals",
        logs.sampled_approvals,
        ("model",),
        {"columns": {"weight": "w"}},
        unfair=True,
        without=RAW_BREACH,
        given=Expected(RAW_BREACH.must, NO_COMFORT, ratio=(0.411, 0.611)),
    ),
    World(
        "A fair screen, then an unfair interview",
        logs.funnel,
        ("human",),
        {
            "columns": {"human": None},
            "stages": [
                {"name": "screen", "by": "model", "decision": "screen"},
                {"name": "interview", "by": "human", "decision": "interview"},
            ],
        },
        unfair=True,
        without=RAW_BREACH,
        given=Expected(
            [against_b("serious", subject="stage:interview")], [on_group(*ALARM, subject="stage:screen"), *NO_COMFORT]
        ),
    ),
    World(
        "B is known only by probability",
        logs.probable_groups,
        ("model",),
        {"groups": {"group": {"probabilities": {"A": "p_a", "B": "p_b"}}}},
        unfair=True,
        without=Expected([Says(["undecided"], asks_for="groups")], [Says(["clear"])]),
        given=Expected([on_group("serious", group="B")], [Says(["clear", "undecided"])]),
        always={"groups": {}},
    ),
    World(
        "The largest group is the one treated worse",
        logs.majority_worse_off,
        ("human",),
        X,
        unfair=True,
        without=RAW_BREACH,
        given=REMAINS,
    ),
    World(
        "A curved factor, and thirty fair reviewers",
        logs.curved_factor,
        ("human", "reviewer"),
        X,
        unfair=False,
        without=A_DIFFERENCE,
        given=Expected(must_not=[Says(["serious"]), on_group(*ALARM, metric=["adjusted_ratio"]), *NO_GAP[1:]]),
    ),
    World(
        "Reviewers really differ",
        logs.uneven_reviewers,
        ("human", "model", "score", "reviewer"),
        {"factors": ["x", "z"]},
        unfair=False,
        without=Expected([Says([*ALARM, "note"], ["leniency_spread"])], NO_GAP),
        given=Expected([Says(ALARM, ["leniency_spread"])], NO_GAP),
    ),
    World(
        "Fair referral, with outcomes for approvals only",
        logs.fair_referral,
        ALL,
        {"automatic": "blank", "factors": ["x"]},
        unfair=False,
        without=Expected([Says([*ALARM, "note"], asks_for="automatic")], NO_GAP),
        given=Expected([Says([*ALARM, "note"], ["unreviewed_unfavourable_share"])], NO_GAP),
        always={"outcome_observed_when": "1"},
    ),
    World("A real gap, near the limit", logs.near_the_limit, ("human",), X, False, A_DIFFERENCE, A_DIFFERENCE),
    World("A real gap, in 120 cases", logs.few_cases, ("human",), X, unfair=True, without=NO_PASS, given=NO_PASS),
]
