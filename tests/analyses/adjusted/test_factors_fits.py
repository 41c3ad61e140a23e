"""The splines and logistic fits behind the adjustment by factors, against independent answers."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.interpolate import CubicSpline
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from empath_audit.stats.logistic import Terms, fit_logistic, separation
from empath_audit.stats.splines import Spline

ROWS = 3000
ONES = np.ones(ROWS)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_fit_equals_statsmodels_with_numbers_and_categories(random):
    numbers = np.column_stack([ONES, random.normal(size=(ROWS, 3))])
    codes = [random.integers(4, size=ROWS), random.integers(3, size=ROWS)]
    event = random.random(ROWS) < expit(numbers @ [0.2, 1, -0.5, 0] + 0.3 * codes[0] - 0.4 * codes[1])
    terms = Terms(numbers, codes, [4, 3])
    fit = fit_logistic(terms, event, ONES)
    theirs = sm.Logit(event, np.column_stack([numbers, np.eye(4)[codes[0], 1:], np.eye(3)[codes[1], 1:]])).fit(disp=0)
    assert (fit.separated, terms.rank) == (False, 9)
    assert fit.coefficients[1:4] == pytest.approx(theirs.params[1:4], abs=1e-7)
    assert expit(terms.times(fit.coefficients)) == pytest.approx(theirs.predict(), abs=1e-7)


def test_a_repeated_or_constant_column_changes_no_fitted_value(random):
    x = random.normal(size=ROWS)
    event = random.random(ROWS) < expit(x)
    terms = Terms(np.column_stack([ONES, x, -2 * x, 0 * x]))
    theirs = sm.Logit(event, sm.add_constant(x)).fit(disp=0).predict()
    assert terms.rank == 2
    assert expit(terms.times(fit_logistic(terms, event, ONES).coefficients)) == pytest.approx(theirs, abs=1e-7)


def test_separated_classes_give_a_steep_slope_at_the_cut(random):
    x = random.normal(size=ROWS)
    fit = fit_logistic(Terms(np.column_stack([ONES, x])), x > 0.4, ONES)
    assert fit.separated
    assert fit.coefficients[1] > 10
    assert -fit.coefficients[0] / fit.coefficients[1] == pytest.approx(0.4, abs=0.02)


def test_separation_is_the_auc(random):
    score, weight = random.integers(20, size=ROWS).astype(float), random.random(ROWS)
    event = random.random(ROWS) < score / 20
    assert separation(score, event, weight) == pytest.approx(roc_auc_score(event, score, sample_weight=weight))


def test_the_columns_span_the_natural_cubic_splines_on_the_stated_knots(random):
    x = random.normal(700, 50, ROWS)
    knots = np.percentile(x, [5, 27.5, 50, 72.5, 95], method="inverted_cdf")
    curve, inside = CubicSpline(knots, [3, -1, 4, 1, 5], bc_type="natural"), x.clip(knots[0], knots[-1])
    wanted = curve(inside) + curve(inside, 1) * (x - inside)
    columns = sm.add_constant(Spline.of(x, ONES).columns(x))
    assert columns.shape[1] == 5
    assert sm.OLS(wanted, columns).fit().fittedvalues == pytest.approx(wanted, abs=1e-8)


@pytest.mark.parametrize("values", [2, 3, 5])
def test_a_number_with_few_values_gets_a_level_for_each(random, values):
    x = np.minimum(random.geometric(0.7, ROWS), values) ** 3.0
    assert np.linalg.matrix_rank(sm.add_constant(Spline.of(x, ONES).columns(x))) == values


def test_a_number_that_is_nearly_always_zero_still_has_knots_among_its_other_values(random):
    x = np.where(random.random(ROWS) < 0.96, 0, random.uniform(100, 200, ROWS))
    assert len(Spline.of(x, ONES).knots) == 6


def test_a_long_tail_is_followed_on_its_logarithm(random):
    logarithm = random.normal(0, 2, ROWS)
    columns = sm.add_constant(Spline.of(np.exp(logarithm), ONES).columns(np.exp(logarithm)))
    assert sm.OLS(logarithm, columns).fit().rsquared > 0.98


def test_a_constant_has_no_spline():
    assert Spline.of(np.array([2.0, np.nan, 2.0]), np.ones(3)) is None
