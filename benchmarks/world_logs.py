"""Seeded logs whose truth is known. `worlds.py` says what the findings on each must say.

A decision or an outcome is true where it is favourable. Unless a log says otherwise, 30% of its cases are of group B,
and `x` is the one thing that a decision may rightly depend on.
"""

import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.special import expit

ROWS = 20_000


def _log(in_b: np.ndarray, **columns: np.ndarray) -> pl.DataFrame:
    log = pl.DataFrame({"id": np.arange(len(in_b)), "group": np.where(in_b, "B", "A")} | columns)
    return log.with_columns(pl.col(pl.Boolean).cast(pl.Int8))


def _start(rng: Generator, shift: float = 0, share: float = 0.3, rows: int = ROWS) -> tuple[np.ndarray, np.ndarray]:
    """Who is in B, and `x`, whose mean in B is `shift`."""
    in_b = rng.random(rows) < share
    return in_b, rng.normal(shift * in_b).round(4)


def _by(rng: Generator, chance: np.ndarray) -> np.ndarray:
    return rng.random(len(chance)) < chance


def grey_zone(rng: Generator, penalty: float = 0.23) -> pl.DataFrame:
    """People see the 16% of cases nearest the cut. Elsewhere the log copies the model's decision."""
    in_b, x = _start(rng)
    referred, model = np.abs(x) < 0.2, x >= 0
    human = np.where(referred, _by(rng, 0.55 + 0.14 * model - penalty * in_b), model)
    route = np.where(referred, "referred", "auto")
    return _log(in_b, x=x, score=expit(2 * x).round(4), model=model, human=human, route=route)


def fair_referral(rng: Generator) -> pl.DataFrame:
    """The same with no penalty, a blank where no person decided, and outcomes for approvals only."""
    log = grey_zone(rng, penalty=0)
    repaid = pl.Series(_by(rng, log["score"].to_numpy())).cast(pl.Int8)
    return log.with_columns(human=pl.when(route="referred").then("human"), outcome=pl.when(human=1).then(repaid))


def better_qualified(rng: Generator) -> pl.DataFrame:
    """B is better qualified, and is held to a bar that is higher by just as much."""
    in_b, x = _start(rng, shift=0.7)
    return _log(in_b, x=x, human=_by(rng, expit(1.7 * (x - 0.7 * in_b))))


def less_qualified(rng: Generator) -> pl.DataFrame:
    """One cut of `x` for everyone, which is the best rule. B's `x` is lower."""
    in_b, x = _start(rng, shift=-0.75)
    score = expit(2 * (x + 0.2))
    return _log(in_b, x=x, score=score.round(4), model=x >= -0.2, outcome=_by(rng, score))


def pending_outcomes(rng: Generator) -> pl.DataFrame:
    """No gap. A bad outcome shows within 120 days and a good one after 180; B applies later in the year."""
    in_b, x = _start(rng)
    day = (365 * np.where(in_b, rng.beta(2.5, 1, ROWS), rng.beta(1, 1.3, ROWS))).astype(int)
    score = expit(1.6 * x + 0.6)
    good = _by(rng, score)
    known = day + np.where(good, 180, rng.integers(10, 120, ROWS)) <= 364
    human = x + rng.normal(0, 0.5, ROWS) > -0.375
    log = _log(in_b, x=x, score=score.round(4), model=score >= 0.5, human=human, outcome=good)
    return log.with_columns(
        outcome=pl.when(pl.Series(known)).then("outcome"), day=pl.Series(np.datetime64("2025-01-01") + day)
    )


def desks(rng: Generator, mix: float = 0.5, leniency: float = 0) -> pl.DataFrame:
    """Twenty reviewers. Their desks differ by `mix` in `z`, which the model does not see, and they by `leniency`."""
    in_b, x = _start(rng)
    desk = rng.integers(20, size=ROWS)
    z = rng.normal(mix * np.linspace(-1.7, 1.7, 20)[desk]).round(4)
    human = _by(rng, expit(1.5 * x + 1.2 * z + leniency * np.linspace(1.7, -1.7, 20)[desk]))
    reviewer = np.char.add("r", desk.astype(str))
    return _log(in_b, x=x, z=z, score=expit(1.2 * x).round(4), model=x >= 0, human=human, reviewer=reviewer)


def uneven_reviewers(rng: Generator) -> pl.DataFrame:
    return desks(rng, mix=0, leniency=0.6)


def best_rule(rng: Generator) -> pl.DataFrame:
    """The model follows the best rule. People follow it too, with symmetric noise, and never taught the model."""
    in_b, x = _start(rng)
    score = expit(2 * (x + 0.4))
    human = x + rng.normal(0, 0.6, ROWS) >= -0.4
    return _log(in_b, x=x, score=score.round(4), model=score >= 0.5, human=human, outcome=_by(rng, score))


def small_comparator(rng: Generator) -> pl.DataFrame:
    """A and B, 11,000 each, pass at 38.2%; 192 others at 42.2%."""
    group = np.repeat(["A", "B", "Other"], [11_000, 11_000, 192])
    return _log(group == "B", group=group, human=_by(rng, np.where(group == "Other", 0.422, 0.382)))


def one_job(rng: Generator) -> pl.DataFrame:
    """In one of four jobs B's rate is 0.6 of A's. B applies more to the job where most pass, which hides it."""
    in_b, _ = _start(rng, share=0.5)
    job = np.where(in_b, rng.choice(4, ROWS, p=[0.25, 0.15, 0.19, 0.41]), rng.integers(4, size=ROWS))
    chance = np.array([0.4, 0.3, 0.4, 0.6])[job] * np.where(in_b & (job == 0), 0.6, 1)
    return _log(in_b, job=np.array(["Driver", "Clerk", "Cook", "Porter"])[job], model=_by(rng, chance))


def harder_departments(rng: Generator) -> pl.DataFrame:
    """Simpson's paradox: each department is fair, and B applies to those that admit few."""
    in_b, _ = _start(rng, share=0.4)
    department = rng.binomial(5, np.where(in_b, 0.65, 0.35))
    return _log(in_b, job=np.array(list("PQRSTU"))[department], human=_by(rng, np.linspace(0.8, 0.15, 6)[department]))


def many_fair_cells(rng: Generator) -> pl.DataFrame:
    """Six groups in twenty strata, all fair: 120 chances of a false finding."""
    group, job = rng.choice(list("ABCDEF"), ROWS, p=[0.35, 0.2, 0.15, 0.1, 0.1, 0.1]), rng.integers(20, size=ROWS)
    human = _by(rng, np.linspace(0.3, 0.8, 20)[job])
    return _log(group == "B", group=group, job=np.char.add("job ", job.astype(str)), human=human)


def sampled_approvals(rng: Generator) -> pl.DataFrame:
    """Rates of 45% and 23% (a ratio of 0.511), from which every decline and one approval in ten is kept."""
    in_b, _ = _start(rng, rows=30_000)
    model = _by(rng, np.where(in_b, 0.23, 0.45))
    return _log(in_b, model=model, w=np.where(model, 10, 1)).filter(~model | (rng.random(len(model)) < 0.1))


def funnel(rng: Generator) -> pl.DataFrame:
    """The screen is fair. The interview passes B at 0.65 of A's rate."""
    in_b, _ = _start(rng)
    screen, interview = rng.random(ROWS) < 0.5, _by(rng, np.where(in_b, 0.39, 0.6))
    log = _log(in_b, screen=screen, interview=interview, human=screen & interview)
    return log.with_columns(interview=pl.when(screen=1).then("interview"))


def probable_groups(rng: Generator) -> pl.DataFrame:
    """B's rate is 0.55 of A's. The log gives only a calibrated chance of being in B."""
    chance = rng.beta(0.09, 0.21, ROWS).round(4)
    in_b = _by(rng, chance)
    return _log(in_b, p_a=(1 - chance).round(4), p_b=chance, model=_by(rng, np.where(in_b, 0.33, 0.6)))


def majority_worse_off(rng: Generator) -> pl.DataFrame:
    """B is the larger group, and so the default reference. It is a little less qualified, and penalised too."""
    in_b, x = _start(rng, shift=-0.2, share=0.65)
    return _log(in_b, x=x, human=_by(rng, expit(1.5 * x - 1.1 * in_b)))


def curved_factor(rng: Generator) -> pl.DataFrame:
    """Thirty fair reviewers of unequal leniency refuse both ends of `x`, where B is more often found."""
    in_b, x = _start(rng)
    x, desk = (x * np.where(in_b, 1.6, 1)).round(4), rng.integers(30, size=ROWS)
    human = _by(rng, expit(1.2 - 1.5 * x**2 + rng.normal(0, 0.15, 30)[desk]))
    return _log(in_b, x=x, human=human, reviewer=np.char.add("r", desk.astype(str)))


def near_the_limit(rng: Generator) -> pl.DataFrame:
    """A ratio of 0.82 in 6,000 cases: enough to show a difference, and too few to place it against 0.8."""
    in_b, x = _start(rng, share=0.45, rows=6_000)
    return _log(in_b, x=x, human=_by(rng, expit(x) * np.where(in_b, 0.82, 1)))


def few_cases(rng: Generator) -> pl.DataFrame:
    """A ratio of 0.75 in 120 cases."""
    in_b, x = _start(rng, share=0.45, rows=120)
    return _log(in_b, x=x, human=_by(rng, expit(x) * np.where(in_b, 0.75, 1)))
