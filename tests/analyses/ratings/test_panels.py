"""Agreement among several human raters, who have a column each."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from empath_audit import audit
from support.logs import figure


def test_two_raters_against_scikit_learn_and_an_analysis_of_variance():
    ratings = np.array([[1, 2], [2, 2], [3, 5], [4, 3], [5, 5], [2, 4], [1, 1], [4, 5]])
    rated = {"scale": {"min": 1, "max": 5}, "human": ["a", "b"]}
    metrics = audit(pl.DataFrame(ratings, ["a", "b"]), {"system": "s", "constructs": {"mood": rated}}).metrics

    kappa = cohen_kappa_score(*ratings.T, labels=range(1, 6), weights="quadratic")
    assert figure(metrics, "inter_rater_kappa", "human")["value"] == pytest.approx(kappa)

    n, k = ratings.shape
    cases, raters = k * ratings.mean(axis=1).var(ddof=1), n * ratings.mean(axis=0).var(ddof=1)
    error = (ratings.var() * n * k - (n - 1) * cases - (k - 1) * raters) / ((n - 1) * (k - 1))
    icc = (cases - error) / (cases + (k - 1) * error + k * (raters - error) / n)
    assert figure(metrics, "icc", "human")["value"] == pytest.approx(icc)
