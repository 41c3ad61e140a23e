"""Logs of a judge with five features, and the tests of leniency on them without a warehouse."""

import numpy as np
import polars as pl

from empath_audit.analyses.leniency.examine import BANDS, FeatureCases, examine
from empath_audit.analyses.leniency.trend import JudgedCells
from empath_audit.metrics.design_ratings import Construct
from support.judge import SENSITIVITY, SPECIFICITY, TRUE_RATE, judge_log

FEATURES = ["length", "position", "language", "topic", "turns"]
ONE_TO_FIVE = Construct(None, 1, 5, (), cutoff=4)


def _with_others(log, rng):
    """A category of unequal levels, and a count with many ties and blanks."""
    n = log.height
    return log.with_columns(
        topic=pl.Series(["code", "law", "maths", "news", "poems"]).gather(
            rng.choice(5, n, p=[0.4, 0.25, 0.2, 0.1, 0.05])
        ),
        turns=pl.Series(np.where(rng.random(n) < 0.1, np.nan, rng.geometric(0.5, n)), nan_to_null=True),
    )


def planted(seed, labels=400, n=20_000, **how):
    """`judge_log` with two more features."""
    return _with_others(judge_log(n, labels, seed=seed, **how), np.random.default_rng([seed, 1]))


def _log(rng, rank, truth, judge, labels, sides):
    """`sides` is None for random labels, and otherwise each case's side for labels drawn within each."""
    n = len(rank)
    pools = [np.arange(n)] if sides is None else [np.flatnonzero(sides), np.flatnonzero(~sides)]
    labelled = np.zeros(n, bool)
    for pool in pools:
        labelled[rng.choice(pool, labels // len(pools), replace=False)] = True
    columns = {"id": np.arange(n), "judge": judge, "truth": truth, "length": (40 * np.exp(3 * rank)).round()}
    log = pl.DataFrame(columns | {"position": rng.integers(1, 3, n)}).with_columns(
        language=pl.Series(["en", "de"]).gather((rng.random(n) < 0.4).astype(int)),
        human=pl.when(pl.Series(labelled)).then("truth"),
    )
    return _with_others(log, rng)


def passes(seed, labels=400, n=20_000, *, by_model=False, better=0.0, bias=None, hidden_merit=False):
    """The true rate rises by `better` from the shortest to the longest. `bias` gives false passes by rank of length.

    With `hidden_merit`, people and the judge each see one merit with noise, and longer answers have more of it.
    """
    rng = np.random.default_rng(seed)
    rank = rng.random(n)
    if hidden_merit:
        merit = rng.normal(size=n) + 3 * better * (rank - 0.5)
        truth, judge = (merit + rng.normal(0, 0.5, n) > cut for cut in (-0.65, -0.9))
    else:
        truth = rng.random(n) < TRUE_RATE + better * (rank - 0.5)
        judge = rng.random(n) < np.where(truth, SENSITIVITY, bias(rank) if bias else 1 - SPECIFICITY)
    truth, verdict = (pl.Series(["fail", "pass"]).gather(own.astype(int)) for own in (truth, judge))
    return _log(rng, rank, truth, verdict, labels, judge if by_model else None)


def ratings(seed, labels=400, n=20_000, *, by_model=False, better=0.0, bias=0.0):
    """From 1 to 5. The judge bends the scale, and adds `bias` from the shortest third to the longest."""
    rng = np.random.default_rng(seed)
    rank = rng.random(n)
    truth = np.rint(3.3 + better * (rank - 0.5) + rng.normal(size=n)).clip(1, 5)
    seen = np.array([1.5, 2.7, 3.4, 3.9, 4.2])[truth.astype(int) - 1] + 1.5 * bias * (rank - 0.5)
    judge = np.rint(seen + rng.normal(0, 0.6, n)).clip(1, 5)
    return _log(rng, rank, truth, judge, labels, judge >= ONE_TO_FIVE.cutoff if by_model else None)


def _cases(name, column, pool, judge, human, construct):
    """Every value here is a small whole number, so cells are counted by position. `human` is 0 without a label."""
    categories = [] if column.dtype.is_numeric() else sorted(column.unique())
    known = column.is_not_null().to_numpy()
    value = (
        (column.cast(pl.Enum(categories)).to_physical() if categories else column).drop_nulls().to_numpy().astype(int)
    )
    sizes = np.bincount(value)
    band_of = np.arange(len(sizes)) if categories else (2 * sizes.cumsum() - sizes) * BANDS // (2 * len(value))
    shape = (BANDS, 2, 6, 7)
    counts = np.bincount(np.ravel_multi_index((band_of[value], pool[known], judge[known], human[known]), shape))
    band, pool, judge, human = np.unravel_index(np.flatnonzero(counts), shape)
    truth, present = np.where(human > 0, human - 1, np.nan), np.flatnonzero(sizes)
    least, most = (
        present[np.searchsorted(band_of[present], band, side) - back] for side, back in (("left", 0), ("right", 1))
    )
    cells = JudgedCells(band, pool, judge.astype(float), truth, truth, counts[counts > 0])
    return FeatureCases(name, cells, least, most, categories, construct)


def examined(log, labelled="random", features=FEATURES):
    """By feature, its trend and its figures."""
    construct = ONE_TO_FIVE if log["judge"].dtype.is_numeric() else None
    log = log if labelled else log.drop_nulls("human")
    judge, human = ((log[name] if construct else log[name] == "pass").cast(int) for name in ("judge", "human"))
    judge, human = judge.to_numpy(), (human + 1).fill_null(0).to_numpy()
    pool = (judge >= (construct.cutoff if construct else 1)) * int(labelled == "by_model")
    counted = [_cases(name, log[name], pool, judge, human, construct) for name in features]
    return {trend.feature: (trend, figures) for trend, figures in examine(counted, 30, sampled=bool(labelled)).trends}
