"""Rows of the disagreement data set with a known best threshold, and COMPAS in the same shape."""

from datetime import date

import numpy as np
import polars as pl

from empath_audit.proposals.thresholds.proposal import propose
from empath_audit.settings.model import Settings
from support.logs import full_settings


def _named(positive):
    return pl.Series(np.where(positive, "approve", "decline"), dtype=pl.String)


def log(n, *, penalty=0.0, seed=0):
    """The score is the true chance, less `penalty` in log-odds for women. The model cuts it at one half."""
    rng = np.random.default_rng(seed)
    merit, woman = rng.normal(0, 1.5, n), rng.random(n) < 0.5
    score = 1 / (1 + np.exp(penalty * woman - merit))
    return pl.DataFrame(
        {
            "case_id": pl.Series(range(n), dtype=pl.Int64).cast(pl.String),
            "day": np.datetime64("2026-01-01") + np.sort(rng.integers(59, size=n)),
            "human": _named(score >= 0.5),
            "model": _named(score >= 0.5),
            "model_score": score,
            "outcome": _named(rng.random(n) < 1 / (1 + np.exp(-merit))),
            "group_sex": pl.Series(np.where(woman, "F", "M"), dtype=pl.String),
        }
    )


def study(rows, thresholds, columns=None, **top):
    return propose(rows, Settings.model_validate(full_settings(columns, thresholds=thresholds, **top))).figures


def compas(folder):
    """Black and White defendants. Race stands in the one group column, and "approve" is the positive class."""
    rows = pl.read_csv(folder / "broward-compas" / "compas-scores-two-years.csv", infer_schema=False)
    rows = rows.filter(pl.col("race").is_in(["African-American", "Caucasian"]))
    score = rows["decile_score"].cast(pl.Float64)
    return rows.select(
        case_id="id",
        day=pl.col("compas_screening_date").str.to_date(),
        human=pl.lit(None, pl.String),
        model=_named(score >= 5),
        model_score=score,
        outcome=_named(rows["two_year_recid"] == "1"),
        group_sex="race",
    )


def compas_split(rows, seed):
    """Both methods fit on a random 70%, and Fairlearn's metrics measure them on the rest."""
    from fairlearn.metrics import equalized_odds_difference
    from fairlearn.postprocessing import ThresholdOptimizer
    from sklearn.linear_model import LinearRegression

    test = np.random.default_rng(seed).permutation(rows.height) < 0.3 * rows.height
    days = pl.Series(np.where(test, date(2026, 1, 2), date(2026, 1, 1)).tolist())
    found = study(rows.with_columns(day=days), {"constraint": "equalized_odds", "gap": 0.05, "per_group": "sex"})
    score, race = rows["model_score"].to_numpy(), rows["group_sex"].to_numpy()
    truth = (rows["outcome"] == "approve").to_numpy().astype(int)
    x = score[:, None]
    rival = ThresholdOptimizer(estimator=LinearRegression(), constraints="equalized_odds", predict_method="predict")
    rival.fit(x[~test], truth[~test], sensitive_features=race[~test])
    ways = {
        "logged ": score[test] >= 5,
        "": (score >= rows["group_sex"].replace_strict(found["per_group"]).to_numpy())[test],
        "Fairlearn ": rival.predict(x[test], sensitive_features=race[test], random_state=seed),
    }
    results = {"recommended": float(found["recommended"] == "per_group")}
    for name, said in ways.items():
        results[f"{name}gap"] = equalized_odds_difference(truth[test], said.astype(int), sensitive_features=race[test])
        results[f"{name}accuracy"] = (said == truth[test]).mean()
    return results
