"""Who is right when a person and the model disagree, by segment, from outcomes and from reviewers' verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from empath_audit.proposals.rows import recency
from empath_audit.proposals.segments import REST, Segment, first_met
from empath_audit.proposals.trust.policy import FOLLOW_MODEL, FOLLOW_PERSON, SECOND_REVIEW
from empath_audit.settings.model import Settings
from empath_audit.stats.intervals import one_rate_interval

_DIFFER = pl.col("human") != pl.col("model")
_ENDS = {FOLLOW_PERSON: ("person", "person"), FOLLOW_MODEL: ("model", "model"), SECOND_REVIEW: ("either", "best")}

Margins = tuple[float, float]


@dataclass(frozen=True)
class Trust:
    judgements: int
    disagreements: int
    outcomes: int  # disagreements that an outcome settles
    verdicts: int  # and those that only a verdict does
    #: Of the settled disagreements in which one of the two was right, the person's share. None if there are none.
    person_right: float | None
    low: float
    high: float
    #: Over all the judgements, by whom one follows, with `either` for a choice at random and `best` for one that
    #: is always right.
    accuracy: dict[str, float] | None
    #: How far the 95% interval of each accuracy reaches below and above it.
    margins: dict[str, Margins] = field(default_factory=dict)

    @property
    def advice(self) -> str:
        return FOLLOW_PERSON if self.low > 0.5 else FOLLOW_MODEL if self.high < 0.5 else SECOND_REVIEW

    @property
    def expected(self) -> tuple[float, float] | None:
        """The accuracy of the advice. A second review lies between choosing at random and always choosing well."""
        if self.accuracy is None:
            return None
        return self.accuracy[_ENDS[self.advice][0]], self.accuracy[_ENDS[self.advice][1]]

    @property
    def expected_margins(self) -> Margins:
        return self.margins[_ENDS[self.advice][0]][0], self.margins[_ENDS[self.advice][1]][1]


@dataclass(frozen=True)
class SegmentTrust:
    """The judgements that one rule of a policy decides."""

    name: str
    segment: Segment | None
    person_chose: str | None
    trust: Trust


def with_evidence(rows: pl.DataFrame, verdicts: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The judgements with both decisions, and how far each party was right: by the outcome, or else by the verdicts.

    Several authors' verdicts on a case share one vote.
    """
    rows = rows.drop_nulls(["human", "model"]).with_row_index("row")
    votes = (
        rows.select("row", "case_id", "human", "model")
        .join(verdicts, on="case_id")
        .group_by("row")
        .agg(
            person_won=(pl.col("verdict") == pl.col("human")).mean(),
            model_won=(pl.col("verdict") == pl.col("model")).mean(),
            picked=(pl.col("why") != "random").any(),
        )
    )
    return rows.join(votes, on="row", how="left", maintain_order="left").with_columns(
        recency(settings),
        person_won=pl.coalesce((pl.col("outcome") == pl.col("human")).cast(pl.Float64), "person_won"),
        model_won=pl.coalesce((pl.col("outcome") == pl.col("model")).cast(pl.Float64), "model_won"),
        picked=pl.col("picked").fill_null(False) & pl.col("outcome").is_null() & _DIFFER,
    )


def estimate(rows: pl.DataFrame) -> Trust:
    """The interval is for the effective number of cases, which recency and repeated judgements both lower."""
    disputed = rows.filter(_DIFFER)
    settled, agreed = disputed.drop_nulls("person_won"), rows.filter(~_DIFFER).drop_nulls("person_won")
    telling = pl.col("recency") * (pl.col("person_won") + pl.col("model_won"))
    weights = settled.group_by("case_id", maintain_order=True).agg(telling.sum())["recency"].to_numpy()
    right, low, high = None, 0.0, 1.0
    if weights.sum() > 0:
        right = min(float((settled["recency"] * settled["person_won"]).sum()) / float(weights.sum()), 1.0)
        low, high = one_rate_interval(right, weights.sum() ** 2 / (weights**2).sum())

    accuracy, margins = None, {}
    if len(rows) and (len(settled) or not len(disputed)) and (len(agreed) or len(disputed) == len(rows)):
        share = len(disputed) / len(rows)
        both, unsure = _mean(agreed, pl.col("person_won"))
        accuracy, person, model = {}, pl.col("person_won"), pl.col("model_won")
        for who, won, part in (
            ("person", person, 1),
            ("model", model, 1),
            ("either", person + model, 0.5),
            ("best", person + model, 1),
        ):
            mean, own = _mean(settled, won)
            accuracy[who] = (1 - share) * both + share * part * mean
            margins[who] = summed([(1 - share, unsure), (share * part, own)])
    verdicts = settled["outcome"].null_count()
    return Trust(len(rows), len(disputed), len(settled) - verdicts, verdicts, right, low, high, accuracy, margins)


def _mean(rows: pl.DataFrame, won: pl.Expr) -> tuple[float, Margins]:
    if rows.is_empty():
        return 0.0, (0.0, 0.0)
    weights = rows.group_by("case_id", maintain_order=True).agg(pl.sum("recency"))["recency"].to_numpy()
    mean = min(float(rows.select((won * pl.col("recency")).sum()).item() / weights.sum()), 1.0)
    low, high = one_rate_interval(mean, weights.sum() ** 2 / (weights**2).sum())
    return mean, (mean - low, high - mean)


def summed(terms: Iterable[tuple[float, Margins]]) -> Margins:
    """Of a weighted sum of independent estimates (MOVER)."""
    below, above = np.linalg.norm([np.multiply(weight, own) for weight, own in terms], axis=0)
    return float(below), float(above)


def by_part(
    rows: pl.DataFrame, segments: Sequence[Segment], *, by_decision: bool
) -> tuple[list[SegmentTrust], pl.DataFrame]:
    """Each judgement counts in the first segment that it lies in. The rows come back with `segment` and `doubt`.

    `by_decision` keeps the person's decisions apart, so that one whose outcomes are seen does not speak for another.
    Doubt is how many of a part's disagreements might be going to the wrong party.
    """
    rows = rows.with_columns(segment=first_met(segments))
    parts, pieces = [], []
    for segment in (*segments, None):
        name = segment.name if segment else REST
        inside = rows.filter(pl.col("segment") == name)
        for chose in inside["human"].unique().sort() if by_decision else [None]:
            piece = inside if chose is None else inside.filter(pl.col("human") == chose)
            if len(piece):
                trust = estimate(piece)
                parts.append(
                    SegmentTrust(
                        name if chose is None else f"{name}, where the person chose {chose}", segment, chose, trust
                    )
                )
                open_ = max(min(trust.high - 0.5, 0.5 - trust.low), 0) + (trust.high - trust.low) / 10
                pieces.append(piece.with_columns(segment=pl.lit(parts[-1].name), doubt=trust.disagreements * open_))
    return parts, pl.concat(pieces).sort("row") if pieces else rows.with_columns(doubt=0.0)
