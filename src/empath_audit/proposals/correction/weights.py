"""How much each judgement counts in the fit: more where people proved right, and more against a proven bias."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.proposals.rows import one_per_case, recency
from empath_audit.proposals.segments import Segment, first_met
from empath_audit.prose import quoted
from empath_audit.settings.model import Settings
from empath_audit.stats.intervals import normal_quantile, one_rate_interval, rate_interval
from empath_audit.warehouse.disagreements.table import GROUP

_ALPHA = 0.01
_LEAST_RATIO = 1.25
_FEWEST_EVENTS = 10
_SCORE_BANDS = 5
_CELL = ["segment", "model", "against"]

_OVERRULED = (pl.col("human") != pl.col("model")).fill_null(False)


@dataclass(frozen=True)
class Bias:
    """People wrongly overrule one decision of the model more often in a group than in like cases elsewhere."""

    attribute: str
    group: str
    model: str
    ratio: float

    def holds(self) -> pl.Expr:
        in_group = pl.selectors.by_name(GROUP + self.attribute).as_expr() == self.group
        return (in_group & (pl.col("model") == self.model)).fill_null(False)

    def __str__(self) -> str:
        return (
            f"Where {self.attribute} is {quoted(self.group)}, people wrongly overrule the model's {quoted(self.model)} "
            f"{self.ratio:.1f} times as often as for others with like scores."
        )


def find_biases(rows: pl.DataFrame, segments: Sequence[Segment], settings: Settings) -> list[Bias]:
    """A one-sided Cochran-Mantel-Haenszel test within segments and bands of score, with Bonferroni's correction."""
    advised = rows.filter(pl.col("model") == pl.col("outcome"), pl.col("human").is_not_null())
    advised = one_per_case(advised).with_columns(
        wrong=_OVERRULED,
        segment=first_met([own for own in segments if not own.protected]),
        band=(pl.col("model_score").rank("min") * _SCORE_BANDS // (pl.len() + 1)).over("model"),
    )
    tests = [(name, test) for name in settings.observed_groups for test in _tests(advised, name).to_dicts()]
    critical = normal_quantile(2 * _ALPHA / max(len(tests), 1))
    found = [
        Bias(name, test["group"], test["model"], test["ratio"])
        for name, test in tests
        if test["events"] >= _FEWEST_EVENTS and test["ratio"] >= _LEAST_RATIO and test["z"] > critical
    ]
    return [bias for bias in found if not _corrects_the_model(bias, rows)]


def _corrects_the_model(bias: Bias, rows: pl.DataFrame) -> bool:
    """Where the model misjudges a group, people overrule it more, and so wrongly more too. Their record tells."""
    overruled = rows.filter(_OVERRULED, pl.col("model") == bias.model, pl.col("outcome").is_not_null())
    won = (pl.col("human") == pl.col("outcome")).mean()
    share, n = overruled.filter(bias.holds()).select(won, pl.col("case_id").n_unique()).row(0)
    elsewhere = overruled.filter(~bias.holds()).select(won).item() or 0
    return bool(one_rate_interval(share, n)[0] > 0.5 and share >= elsewhere)


def _tests(advised: pl.DataFrame, attribute: str) -> pl.DataFrame:
    stratum = ["model", "segment", "band"]
    n, events, all_n, all_events = map(pl.col, ("n", "events", "all_n", "all_events"))
    rate = all_events / all_n
    return (
        advised.select(*stratum, "wrong", group=advised[GROUP + attribute])
        .filter(pl.col("group") != UNKNOWN)
        .group_by("group", *stratum, maintain_order=True)
        .agg(n=pl.len().cast(pl.Float64), events=pl.col("wrong").sum().cast(pl.Float64))
        .with_columns(all_n=n.sum().over(stratum), all_events=events.sum().over(stratum))
        .filter(n < all_n)
        .group_by("group", "model")
        .agg(
            events.sum(),
            ratio=(events * (all_n - n) / all_n).sum() / ((all_events - events) * n / all_n).sum().clip(0.5),
            z=(events - n * rate).sum() / (rate * (1 - rate) * n * (all_n - n) / (all_n - 1)).sum().sqrt().clip(1e-9),
        )
        .sort("group", "model")
    )


def weigh(rows: pl.DataFrame, segments: Sequence[Segment], biases: Sequence[Bias], settings: Settings) -> pl.DataFrame:
    """Adds `recency`, `lean`, `why` and their product `weight`, which the judgements of one case share.

    Where people are right in a share p of a segment's disagreements in one direction, and the low end of its interval
    is above ½, those they won lean by twice that end. Cases under a bias must earn that on their own record. Failing
    that, those that the model won lean by 2 − 1/r, for a bias of ratio r. Without an outcome, the weight is 0.
    """
    against = pl.max_horizontal(1.0, *(pl.when(bias.holds()).then(2 - 1 / bias.ratio) for bias in biases))
    rows = rows.with_columns(recency(settings), segment=first_met(segments), against=against)
    person_won, model_won = (_OVERRULED & (pl.col(own) == pl.col("outcome")) for own in ("human", "model"))
    record = (
        rows.filter(_OVERRULED, pl.col("outcome").is_not_null())
        .group_by(_CELL)
        .agg(share=person_won.mean(), n=pl.col("case_id").n_unique())
    )
    low, _ = rate_interval(record["share"].to_numpy(), record["n"].to_numpy().astype(np.float64))
    credit = record.select(*_CELL, credit=pl.Series(2 * low))
    proven = pl.col("credit") > 1
    toward, away = person_won & proven, model_won & ~proven & (pl.col("against") > 1)
    return (
        rows.join(credit, on=_CELL, how="left", maintain_order="left")
        .with_columns(
            lean=pl.when(toward).then("credit").when(away).then("against").otherwise(1.0),
            why=pl.when(toward).then(pl.lit("people proved right")).when(away).then(pl.lit("people proved biased")),
        )
        .with_columns(
            weight=pl.col("outcome").is_not_null() * pl.col("recency") * pl.col("lean") / pl.len().over("case_id")
        )
        .drop("credit", "against")
    )
