"""The two logistic models of the adjustment by factors, fitted on a sample: of the decision, and of the group."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from empath_audit.analyses.adjusted.factor_sample import Covariates, HashedSample
from empath_audit.stats.arrays import Floats, Ints, Mask, ratio
from empath_audit.stats.logistic import Terms, fit_logistic, separation
from empath_audit.stats.splines import Spline

#: A case has like cases in the reference unless its odds of being in the group are over 19 times the overall odds.
HIGHEST_LOG_ODDS = float(np.log(19))
_SMALL_CATEGORY = 30
#: With fewer rows than this for each coefficient, a model of the group tells it apart by chance.
_ROWS_FOR_AUC = 5


@dataclass(frozen=True)
class LogOdds:
    """A fitted model as SQL takes it, by column."""

    intercept: float
    slopes: Mapping[str, Sequence[float]]  # of a spline's columns
    shifts: Mapping[str, Sequence[float]]  # of a category's levels


@dataclass(frozen=True)
class Fitted:
    model: LogOdds
    log_odds: Floats  # of each line of the sample
    coefficients: int
    #: Where a rule decides the rows, a fit hugs those that it has seen. This is how much more it expects to miss.
    optimism: float = 1.0


class FactorModels:
    """Every model of one sample has the same terms: a spline of each number, and a dummy for each category."""

    def __init__(self, sample: HashedSample, covariates: Covariates) -> None:
        self.sample, share = sample, sample.standing / sample.standing.sum()
        self.splines: dict[str, Spline] = {}
        self._numbers: dict[str, Floats] = {}
        self._standardise: dict[str, tuple[Floats, Floats]] = {}
        self._categories = {own: (sample[own].astype(np.int64), size) for own, size in covariates.categories.items()}
        for column in covariates.numbers:
            values = sample[column].astype(float)
            if (missing := np.isnan(values)).any():
                self._categories[f"{column}_missing"] = missing.astype(np.int64), 2
            if spline := Spline.of(values, sample.standing):
                # Uncorrelated columns with a variance of 1 keep a fit steady, and a ridge blind to units.
                raw = spline.columns(values)
                centre = share @ raw
                mixing = np.linalg.pinv(np.linalg.qr((raw - centre) * np.sqrt(share)[:, None], mode="r"), 1e-9)
                self.splines[column], self._standardise[column] = spline, (centre, mixing)
                self._numbers[column] = (raw - centre) @ mixing
        self.columns = list(covariates.names)
        self.terms = self._terms(self.columns)

    def _terms(self, columns: Collection[str]) -> Terms:
        numbers = [own for column, own in self._numbers.items() if column in columns]
        categories = [own for column, own in self._categories.items() if column.removesuffix("_missing") in columns]
        ones = np.ones(self.sample.lines.height)
        return Terms(np.column_stack([ones, *numbers]), [own[0] for own in categories], [own[1] for own in categories])

    def decision(self, favourable: Mask, rows: Floats, rarer: float) -> Fitted | None:
        """Among the lines that stand for `rows` of the reference, where `rarer` rows have its rarer decision."""
        used = np.flatnonzero(rows)
        weight, event, terms = (rows * self.sample["weight"])[used], favourable[used], self.terms.take(used)
        if event.all() or not event.any():
            return None
        weight *= rarer / min(weight[event].sum(), weight[~event].sum())
        if not (fit := fit_logistic(terms, event, weight)):
            return None
        log_odds = self.terms.times(fit.coefficients)
        chance = expit(log_odds[used])
        optimism = (weight @ (chance * (1 - chance)) + 1) / (weight @ (event - chance) ** 2 + 1) if fit.separated else 1
        return Fitted(self._for_sql(fit.coefficients), log_odds, terms.rank, max(float(optimism), 1))

    def membership(self, member: Mask, rows: Floats, sampled: Floats) -> Fitted | None:
        """The odds of being in the group, over its overall odds. `sampled` counts each side's rows, its own last."""
        used, weight = self._balanced(member, rows, sampled)
        terms = self.terms.take(used)
        if not (fit := fit_logistic(terms, member[used], weight)):
            return None
        fit.coefficients[0] -= np.log(sampled[1] / sampled[0])
        return Fitted(self._for_sql(fit.coefficients), self.terms.times(fit.coefficients), terms.rank)

    def auc(self, member: Mask, rows: Floats, sampled: Floats, by: Fitted | str) -> float:
        """How well a model of membership, or one column, tells a group from the reference. NaN if rows are too few."""
        used, weight = self._balanced(member, rows, sampled)
        if isinstance(by, Fitted):
            score, coefficients = by.log_odds[used], by.coefficients
        else:
            terms = self._terms([by]).take(used)
            fit = fit_logistic(terms, member[used], weight)
            score, coefficients = terms.times(fit.coefficients) if fit else 0 * weight, terms.rank
        return separation(score, member[used], weight) if sampled.min() >= _ROWS_FOR_AUC * coefficients else np.nan

    def _balanced(self, member: Mask, rows: Floats, sampled: Floats) -> tuple[Ints, Floats]:
        used = np.flatnonzero(rows)
        weight, side = (rows * self.sample["weight"])[used], member[used].astype(np.int64)
        return used, weight * ratio(sampled, np.bincount(side, weight, 2), 0)[side]

    def inflation(self, rows: Floats, residual: Floats, membership: Fitted, *, reference: bool) -> float:
        """How far the residuals of one side's `rows` understate its variance."""
        used = np.flatnonzero(rows * (membership.log_odds <= HIGHEST_LOG_ODDS))
        count, weight, squares = rows[used], self.sample["weight"][used], residual[used] ** 2
        mass = count * (np.exp(2 * membership.log_odds[used]) if reference else 1)
        # The few heavy rows of a weighted sample can happen to be alike, so Kish's variance is a floor.
        kish = (mass * weight) @ squares * ratio(count @ weight**2, count @ weight, 0)
        inflation = max(float(ratio(kish, (mass * weight**2) @ squares, 1)), 1)
        # A category of k rows has a dummy of its own, which takes up 1 / k of their variance.
        hidden = np.zeros(len(used))
        for codes in self.terms.codes if reference else ():
            size = np.bincount(codes, rows)[codes[used]]
            hidden += np.where(size < _SMALL_CATEGORY, 1 / size, 0)
        return inflation * (1 + float(ratio((mass * weight**2) @ hidden, mass @ weight**2, 0)))

    def _for_sql(self, coefficients: Floats) -> LogOdds:
        dense, *shifts = (coefficients[block] for block in self.terms.blocks)
        intercept, slopes, start = float(dense[0]), {}, 1
        for column, (centre, mixing) in self._standardise.items():
            own = mixing @ dense[start : start + len(centre)]
            intercept, slopes[column], start = intercept - float(centre @ own), own.tolist(), start + len(centre)
        return LogOdds(
            intercept, slopes, {own: shift.tolist() for own, shift in zip(self._categories, shifts, strict=True)}
        )
