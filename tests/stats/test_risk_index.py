import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from empath_audit.stats.risk_index import fit_index

RNG = np.random.default_rng(0)
X, NOISE, LUCK = RNG.normal(size=5000), RNG.normal(size=5000), RNG.logistic(size=5000)
KIND = RNG.integers(3, size=5000).astype(float)


def test_it_is_the_logistic_fit_on_the_variables_that_matter():
    values, event = {"x": X, "noise": NOISE, "kind": KIND}, X + (KIND == 2) > LUCK
    index = fit_index(values, ["kind"], event)
    assert {term.variable for term, _ in index.weights} == {"x", "kind"}
    expected = sm.Logit(event, sm.add_constant(np.column_stack([X, KIND == 1, KIND == 2]))).fit(disp=0).predict()
    assert expit(index.of(values)) == pytest.approx(expected, abs=0.03)


def test_it_follows_a_curve_and_a_blank():
    odds = np.where(NOISE > 1, -2, 1.5 - 2 * np.abs(X))
    values = {"x": np.where(NOISE > 1, np.nan, X)}
    assert np.abs(expit(fit_index(values, [], odds > LUCK).of(values)) - expit(odds)).mean() < 0.03


def test_a_rule_that_decides_every_case_keeps_its_order():
    odds = fit_index({"x": X}, [], X > 0.3).of({"x": X})
    assert odds[X > 0.3].min() >= odds[X <= 0.3].max()


@pytest.mark.parametrize("event", [LUCK > 0, LUCK > 100])
def test_there_is_none_where_nothing_predicts_the_event(event):
    assert fit_index({"x": X, "blank": np.full(5000, np.nan), "same": np.ones(5000)}, [], event) is None
