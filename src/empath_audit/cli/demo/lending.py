"""A seeded, synthetic lending log. docs/reference/demo.md describes the effects that are planted in it."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from empath_audit.stats.arrays import Floats, Ints, Mask

_SEED = 2026
APPLICATIONS = 24_000
UNDERWRITERS = 40
REGIONS = {"North": 0.2, "East": 0.25, "South": 0.3, "West": 0.25}
BRANCHES = ("Abbey Road", "Castle Street", "Market Square", "Quayside", "Station Road")

AUTO_DECLINE, CUT, AUTO_APPROVE = 0.62, 0.7, 0.78  # of the score; cases between the outer two are referred
TERM_DAYS = 30

# The planted effects. Sex is in none of them, and nothing but the factors and the interview bears on who repays.
THIN_FILE_BELOW_AGE = 25
THIN_FILE_POINTS = 55  # that the young's credit scores are lower by. The model treats them like anyone with that score
OVERRIDDEN_REGION = "North"
OVERRIDE_SHARE = 0.4  # of the referred cases there that would be approved, declined whatever their merit
OVERRIDING_BRANCH = "Quayside"  # takes all those cases, and records no reason for overriding the model on them
INTERVIEW_WEIGHT = 0.9  # log-odds of repaying per standard deviation of what only underwriters see
WAVED_THROUGH = 0.15  # of the decisions that match the model's, made in under 10 seconds; no other decision is

_REASONS = [  # by band of the score
    "The credit file is weak.",
    "The credit file falls a little short.",
    "The credit file is adequate.",
    "The credit file is strong.",
]

SETTINGS = """\
# A synthetic lending log: no applicant, underwriter or loan in it is real.
# Paths are relative to this file.
system: synthetic-loan-approvals
synthetic: true                  # every report says that the data is made up
timezone: UTC
periods: [quarter]

sources:
  decisions:
    path: logs/*.csv

classes: [decline, approve]
positive: approve                # the class that the score predicts
favourable: approve              # the class that an applicant would want

columns:
  case_id: application_id
  decided_at: decided_at
  reviewer: underwriter
  human_initial: first_call      # before the underwriter saw the model's
  human: underwriter_call
  model: model_call              # its advice, on a referred case
  score: {name: p_repay, range: [0, 1]}
  outcome:
    name: loan_result
    values: {repaid: approve, defaulted: decline}   # the call that each result makes right
    missing: [pending]
  response_seconds: review_seconds
  confidence: {name: confidence, range: [50, 100]}  # the chance of being right, in percent
  rationale: model_reason        # shown in the review queue

automatic: {name: route, values: [auto]}   # no underwriter saw these cases
outcome_observed_when: approve   # a declined loan is never repaid or defaulted on
outcome_matures_after: 30        # a loan is due after 30 days, and a default can show sooner

groups:                          # protected attributes; their pairs are audited too
  sex: {name: sex, reference: Male}
  age: {name: age, bins: [25, 45, 65]}
  region: region
factors: [credit_score, debt_to_income, income]   # what a decision may rightly depend on

behaviour: {basis: legal_obligation}   # needed to store review times, confidence and reasons
features: [loan_amount, channel]       # searched for patterns
"""


def write_log(folder: Path, seed: int = _SEED) -> Path:
    """Write one CSV per month under `folder/logs` and their `audit.yaml`, and return that file's path."""
    log = simulate(seed)
    logs = folder / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    for (month,), rows in log.group_by(pl.col("decided_at").str.head(7).alias("month"), maintain_order=True):
        rows.select(log.columns).write_csv(logs / f"synthetic-loans-{month}.csv")
    settings = folder / "audit.yaml"
    settings.write_text(SETTINGS, encoding="utf-8")
    return settings


def simulate(seed: int = _SEED) -> pl.DataFrame:
    """The whole quarter, in order of time, as the text that an export would hold."""
    rng = np.random.default_rng(seed)
    log, on_file = _applications(rng)
    n = log.height
    merit = on_file + INTERVIEW_WEIGHT * rng.normal(size=n)

    # Averaging over the interview, which the model cannot see, flattens the odds by about this factor.
    score = expit(on_file / np.sqrt(1 + np.pi * INTERVIEW_WEIGHT**2 / 8)).round(3)
    model_approves, referred = score >= CUT, (score >= AUTO_DECLINE) & (score < AUTO_APPROVE)

    underwriter = rng.integers(UNDERWRITERS, size=n)
    margin = merit + rng.normal(0, 0.5, n) - logit(CUT)
    overridden = (log["region"] == OVERRIDDEN_REGION).to_numpy() & (rng.random(n) < OVERRIDE_SHARE)
    human_approves = (margin > 0) & ~overridden
    reviews = _reviews(rng, underwriter, margin, human_approves, model_approves)

    approved = np.where(referred, human_approves, model_approves)
    log = log.with_columns(
        p_repay=score,
        model_call=np.where(model_approves, "approve", "decline"),
        model_reason=pl.Series(_REASONS).gather(np.digitize(score, [AUTO_DECLINE, CUT, AUTO_APPROVE])),
        route=np.where(referred, "referred", "auto"),
    )
    log = log.hstack(reviews.select(pl.when(pl.Series(referred)).then(pl.all())))
    result = pl.when(pl.Series(approved)).then(_results(rng, log["decided_at"], rng.random(n) < expit(merit)))
    branches = _branches(np.random.default_rng([seed, 1]), overridden, referred & (human_approves != model_approves))
    return _blemish(log.with_columns(loan_result=result).cast(pl.String), rng).hstack(branches)


def _applications(rng: np.random.Generator) -> tuple[pl.DataFrame, Floats]:
    """With the log-odds of repaying that each one's file shows. The log holds most of the file, but not all."""
    n = APPLICATIONS
    age = (18 + 67 * rng.beta(1.35, 2.3, n)).astype(np.int64)
    credit = rng.normal(690 - THIN_FILE_POINTS * (age < THIN_FILE_BELOW_AGE), 65).clip(300, 850).round()
    debt, income = rng.beta(4, 8, n).round(2), rng.lognormal(10.7, 0.45, n).round(-2)
    on_file = 1.6 + (credit - 690) / 48 - 3.5 * (debt - 1 / 3) + 0.4 * (np.log(income) - 10.7) + rng.normal(0, 0.3, n)
    applications = {
        "application_id": [f"SYN-{number:06}" for number in range(1, n + 1)],
        "decided_at": _office_hours(rng, n),
        "sex": rng.choice(["Female", "Male"], n),
        "age": age,
        "region": rng.choice(list(REGIONS), n, p=list(REGIONS.values())),
        "credit_score": credit.astype(np.int64),
        "debt_to_income": debt,
        "income": income.astype(np.int64),
        "loan_amount": rng.lognormal(6.8, 0.6, n).round(-1).astype(np.int64),
        "channel": rng.choice(["branch", "online", "broker"], n),
    }
    return pl.DataFrame(applications), on_file


def _reviews(rng: np.random.Generator, underwriter: Ints, margin: Floats, human: Mask, model: Mask) -> pl.DataFrame:
    """What an underwriter would log about each application."""
    n = len(margin)
    agreed = human == model
    came_round = agreed & (np.abs(margin) < 0.4) & (rng.random(n) < 0.4)
    waved = agreed & ~came_round & (rng.random(n) < WAVED_THROUGH)
    seconds = np.where(waved, rng.uniform(3, 9, n), 12 + rng.lognormal(4.6, 0.7, n))
    return pl.DataFrame(
        {
            "underwriter": [f"UW-{number + 1:02}" for number in underwriter],
            "first_call": np.where(human ^ came_round, "approve", "decline"),
            "underwriter_call": np.where(human, "approve", "decline"),
            "review_seconds": seconds.round().astype(np.int64),
            "confidence": (100 * expit(1 + np.abs(margin) / 2)).round().astype(np.int64),
        }
    )


def _branches(rng: np.random.Generator, overridden: Mask, differed: Mask) -> pl.DataFrame:
    """Where each application was made, and the reason that was recorded if its underwriter differed from the model."""
    n = len(overridden)
    branch = np.where(overridden, OVERRIDING_BRANCH, rng.choice(BRANCHES, n))
    reason = pl.Series(rng.choice(["interview", "documents", "account history"], n))
    return pl.select(branch=pl.Series(branch), override_reason=pl.when(pl.Series(differed & ~overridden)).then(reason))


def _results(rng: np.random.Generator, decided_at: pl.Series, repaid: Mask) -> pl.Series:
    """As known at the quarter's end. A default can show before the loan is due, and a repayment cannot."""
    days = decided_at.str.to_datetime().dt.ordinal_day().to_numpy()
    known = days + np.where(repaid, TERM_DAYS, rng.integers(7, TERM_DAYS + 1, len(days))) <= days.max()
    return pl.Series(np.where(known, np.where(repaid, "repaid", "defaulted"), "pending"))


def _office_hours(rng: np.random.Generator, n: int) -> list[str]:
    """Sorted times from 09:00 to 17:00 on the weekdays of the first quarter of 2026."""
    days = [datetime(2026, 1, 1, 9) + timedelta(days=offset) for offset in range(90)]
    weekdays = [day for day in days if day.weekday() < 5]
    draws = zip(rng.integers(len(weekdays), size=n).tolist(), rng.integers(8 * 3600, size=n).tolist(), strict=True)
    return [f"{weekdays[day] + timedelta(seconds=second)}" for day, second in sorted(draws)]


def _blemish(log: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Add what real exports have, each in rows of its own that are chosen at random."""
    blemishes = [
        ("sex", None, 240),
        ("age", None, 120),
        ("region", None, 120),
        ("model_call", "error", 7),  # not a declared class, so quarantined
        ("p_repay", "1.7", 5),  # outside the declared range, so quarantined
    ]
    rows = rng.permutation(log.height)
    for column, value, count in blemishes:
        log = log.with_columns(log[column].clone().scatter(np.sort(rows[:count]), value))
        rows = rows[count:]
    return log
