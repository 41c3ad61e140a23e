"""Fits a logistic model over the logged score and the confirmed patterns, on the earlier part of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.thresholds.cases import LATER_SHARE
from empath_audit.proposals.correction.policy import scaled
from empath_audit.proposals.correction.weights import Bias, find_biases, weigh
from empath_audit.proposals.log_columns import spec_of
from empath_audit.proposals.rows import mature, of_latest_version
from empath_audit.proposals.segments import Segment, distinct, for_policies
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Floats
from empath_audit.stats.intervals import normal_quantile

_FEWEST_EARLIER, _FEWEST_LATER, _FEWEST_OF_A_CLASS = 300, 100, 20
_ALPHA = 0.01
_DECIMALS = 3


class Unfit(Exception):
    """The log cannot support a correction. The message is a sentence on what is missing."""


@dataclass(frozen=True)
class Correction:
    body: dict[str, Any]  # what `correction_policy.apply` takes
    inputs: list[Segment]  # those in the body, in its order
    candidates: list[Segment]
    only_too_new: bool  # patterns are confirmed, but all by periods that hold the later cases
    biases: list[Bias]
    fitted_through: date
    fitted_on: int  # cases
    later: pl.DataFrame  # one row per case, from the day after that to the last day with an outcome

    def contributions(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A column of log-odds for each term. All are null in a row that has no score, or another version's."""
        score, version = self.body["score"], self.body.get("model_version")
        terms = rows.select(
            pl.repeat(self.body["intercept"], pl.len()).alias("baseline"),
            (score["coefficient"] * scaled(score, rows["model_score"])).alias("logged score"),
            *(own.holds() * term["coefficient"] for own, term in zip(self.inputs, self.body["patterns"], strict=True)),
        )
        covered = rows["model_score"].is_not_null() & rows["model_version"].eq_missing(version)
        return terms.select(pl.when(covered).then(pl.all()))

    def log_odds(self, rows: pl.DataFrame) -> pl.Series:
        return self.contributions(rows).sum_horizontal(ignore_nulls=False)


def fit(rows: pl.DataFrame, segments: Sequence[Segment], settings: Settings) -> Correction:
    """Weights, patterns and coefficients all come from the earlier days alone."""
    column, positive = settings.columns.score, settings.positive_name
    if not (column and positive and settings.columns.outcome and settings.columns.decides("model")):
        raise Unfit("A correction needs the model's score, its decision or threshold, and outcomes. Map them.")
    if len(settings.class_names) != 2:
        raise Unfit("A correction is made only for decisions between two classes.")
    rows, version = of_latest_version(rows.drop_nulls(["model_score", "model"]))
    earlier, later, through = _split(mature(rows))
    permitted = for_policies(segments, settings)
    candidates = distinct([own for own in permitted if own.confirmed_through <= through], earlier)
    biases = find_biases(earlier, candidates, settings)
    known = weigh(earlier, candidates, biases, settings).drop_nulls("outcome")

    score = spec_of(column, settings)
    if known["uncertainty"].null_count():
        values = known["model_score"].to_numpy()
        score |= {"mean": float(f"{values.mean():.6g}"), "deviation": float(f"{values.std():.6g}") or 1.0}
    else:
        score["range"] = list(column.bounds or (0, 1))
    columns = known.select(scaled(score, known["model_score"]), *(own.holds() for own in candidates))
    design, was_positive = columns.cast(pl.Float64).to_numpy(), (known["outcome"] == positive).to_numpy()
    # Terms are chosen without the lean, which would otherwise turn a group's proxy into a term in that group's favour.
    kept = _supported(design, was_positive, (known["weight"] / known["lean"]).to_numpy())
    coefficients, _ = _regress(design[:, kept], was_positive, known["weight"].to_numpy())
    intercept, slope, *shifts = (round(float(value), _DECIMALS) + 0.0 for value in coefficients)
    inputs = [candidates[index - 1] for index in kept[1:]]
    body = {
        "positive": positive,
        "negative": next(name for name in settings.class_names if name != positive),
        "intercept": intercept,
        "score": score | {"coefficient": slope},
        "patterns": [
            {"name": own.name, "conditions": list(own.conditions), "coefficient": shift}
            for own, shift in zip(inputs, shifts, strict=True)
        ],
    } | ({} if version is None else {"model_version": version})
    only_too_new = bool(permitted) and all(own.confirmed_through > through for own in permitted)
    return Correction(body, inputs, candidates, only_too_new, biases, through, known["case_id"].n_unique(), later)


def _split(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, date]:
    """A case that was judged on both sides of the cut is not tested on.

    Unlike a study of thresholds, it never splits at random: its inputs must have been confirmed before the later cases.
    """
    cases = rows.unique("case_id", keep="first", maintain_order=True)
    known = cases.drop_nulls("outcome")
    through = known["day"][int((1 - LATER_SHARE) * len(known))] if len(known) else date.min
    before = known.filter(pl.col("day") <= through)["outcome"]
    if len(before) < _FEWEST_EARLIER or len(known) - len(before) < _FEWEST_LATER:
        raise Unfit(
            f"A correction needs {_FEWEST_EARLIER} cases with an outcome to fit on and {_FEWEST_LATER} from later days "
            f"to test on. The current model has {len(before):,} and {len(known) - len(before):,}."
        )
    if not _FEWEST_OF_A_CLASS <= (before == before[0]).sum() <= len(before) - _FEWEST_OF_A_CLASS:
        raise Unfit(f"A correction needs {_FEWEST_OF_A_CLASS} outcomes of each class to fit on, and there are fewer.")
    later = cases.filter(pl.col("day") > through, pl.col("day") <= known["day"].max())
    return rows.filter(pl.col("day") <= through), later, through


def _supported(design: Floats, positive: np.ndarray, weight: Floats) -> list[int]:
    """The score's column, and the patterns left once the weakest has been dropped until each is beyond noise."""
    kept = list(range(design.shape[1]))
    while len(kept) > 1:
        coefficients, errors = _regress(design[:, kept], positive, weight)
        strength = np.abs(coefficients / errors)[2:]
        if strength.min() > normal_quantile(_ALPHA):
            break
        del kept[1 + int(strength.argmin())]
    return kept


def _regress(design: Floats, positive: np.ndarray, weight: Floats) -> tuple[Floats, Floats]:
    """The coefficients, with the intercept first, and their standard errors."""
    from sklearn.linear_model import LogisticRegression

    weight = weight * weight.sum() / (weight**2).sum()  # so that they add up to the effective number of rows
    model = LogisticRegression(solver="newton-cholesky").fit(design, positive, sample_weight=weight)
    terms, chance = np.c_[np.ones(len(design)), design], model.predict_proba(design)[:, 1]
    information = (terms.T * (weight * chance * (1 - chance))) @ terms + np.eye(terms.shape[1])
    return np.r_[model.intercept_, model.coef_[0]], np.sqrt(np.diag(np.linalg.inv(information)))
