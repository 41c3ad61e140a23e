"""A seeded, synthetic lending log. docs/demo.md describes the effects that are planted in it."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from empath_audit.stats.arrays import Floats, Mask

APPLICATIONS = 24_000
UNDERWRITERS = 40
REGIONS = {"North": 0.2, "East": 0.25, "South": 0.3, "West": 0.25}

# The planted effects. Sex is in none of them, and no attribute has any bearing on who repays.
OVERRIDDEN_REGION = "North"
OVERRIDE_SHARE = 0.35  # of the model's approvals there, declined whatever their merit
UNDERSCORED_BELOW_AGE = 25
AGE_PENALTY = 1.2  # log-odds that the model takes off
INTERVIEW_WEIGHT = 1.3  # log-odds of repaying per standard deviation of what only underwriters see
CAUTION = 0.55  # log-odds of repaying that underwriters want before they approve; the model wants 0
WAVED_THROUGH = 0.15  # of the decisions that match the model's, made in under 10 seconds; no other decision is
BRAVADO = 1.0  # log-odds that underwriters add when they state their chance of being right

_REASONS = [  # by quarter of the score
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
  model: model_call
  score: {name: p_repay, range: [0, 1]}
  # The log is simulated, so it knows whether a declined applicant would have repaid.
  # A real lender's log does not, and needs `outcome_observed_when: approve`.
  outcome:
    name: loan_result
    values: {repaid: approve, defaulted: decline}   # the call that each result makes right
    missing: [pending]
  response_seconds: review_seconds
  confidence: {name: confidence, range: [50, 100]}  # the chance of being right, in percent
  rationale: model_reason        # shown in the review queue

behaviour: {basis: legal_obligation}   # needed to store review times, confidence and reasons
features: [income, loan_amount, channel]   # searched for patterns

groups:                          # protected attributes; their pairs are audited too
  sex: sex
  age: {name: age, bins: [25, 45, 65]}
  region: region

# Proposes cuts of the score. Per-group cuts are opt-in, and in real lending they are often unlawful.
thresholds: {constraint: equal_opportunity, per_group: age}
"""


def write_log(folder: Path, seed: int = 2026) -> Path:
    """Write one CSV per month under `folder/logs` and their `audit.yaml`, and return that file's path."""
    log = simulate(seed)
    logs = folder / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    for (month,), rows in log.group_by(pl.col("decided_at").str.head(7).alias("month"), maintain_order=True):
        rows.select(log.columns).write_csv(logs / f"synthetic-loans-{month}.csv")
    settings = folder / "audit.yaml"
    settings.write_text(SETTINGS, encoding="utf-8")
    return settings


def simulate(seed: int) -> pl.DataFrame:
    """The whole quarter, in order of time, as the text that an export would hold."""
    rng = np.random.default_rng(seed)
    n = APPLICATIONS
    age = (18 + 67 * rng.beta(1.35, 2.3, n)).astype(np.int64)
    region = rng.choice(list(REGIONS), n, p=list(REGIONS.values()))
    underwriter = rng.integers(UNDERWRITERS, size=n)

    on_file = rng.normal(1.2, 1.8, n)
    merit = on_file + INTERVIEW_WEIGHT * rng.normal(size=n)
    repaid = rng.random(n) < expit(merit)

    # Averaging over the interview, which the model cannot see, flattens the odds by about this factor.
    calibrated = on_file / np.sqrt(1 + np.pi * INTERVIEW_WEIGHT**2 / 8)
    score = expit(calibrated - AGE_PENALTY * (age < UNDERSCORED_BELOW_AGE)).round(3)
    model_approves = score >= 0.5

    leniency = rng.normal(0, 0.2, UNDERWRITERS)[underwriter]
    overridden = (region == OVERRIDDEN_REGION) & model_approves & (rng.random(n) < OVERRIDE_SHARE)
    margin = merit + leniency + rng.normal(0, 0.5, n) - CAUTION
    human_approves = (margin > 0) & ~overridden

    log = pl.DataFrame(
        {
            "application_id": [f"SYN-{number:06}" for number in range(1, n + 1)],
            "decided_at": _office_hours(rng, n),
            "underwriter": [f"UW-{number + 1:02}" for number in underwriter],
            "sex": rng.choice(["Female", "Male"], n),
            "age": age,
            "region": region,
            "p_repay": score,
            "model_call": np.where(model_approves, "approve", "decline"),
            "underwriter_call": np.where(human_approves, "approve", "decline"),
            "loan_result": np.where(repaid, "repaid", "defaulted"),
        }
    )
    details = _details(np.random.default_rng([seed, 1]), on_file, margin, human_approves, model_approves)
    reasons = pl.Series("model_reason", _REASONS).gather(np.digitize(score, [0.25, 0.5, 0.75]))
    return _blemish(log.hstack(details).with_columns(reasons).cast(pl.String), rng)


def _details(rng: np.random.Generator, on_file: Floats, margin: Floats, human: Mask, model: Mask) -> pl.DataFrame:
    """What else is logged about each application and its review. None of it changes a final decision."""
    n = len(margin)
    agreed = human == model
    came_round = agreed & (np.abs(margin) < 0.6) & (rng.random(n) < 0.4)
    waved = agreed & ~came_round & (rng.random(n) < WAVED_THROUGH)
    seconds = np.where(waved, rng.uniform(3, 9, n), 12 + rng.lognormal(4.6, 0.7, n))
    return pl.DataFrame(
        {
            "income": (np.exp(10.5 + 0.08 * on_file + rng.normal(0, 0.4, n)) / 100).astype(np.int64) * 100,
            "loan_amount": (rng.lognormal(9.2, 0.6, n) / 100).astype(np.int64) * 100,
            "channel": rng.choice(["branch", "online", "broker"], n),
            "first_call": np.where(human ^ came_round, "approve", "decline"),
            "review_seconds": seconds.round().astype(np.int64),
            "confidence": (100 * expit(np.abs(margin) + BRAVADO)).round().astype(np.int64),
        }
    )


def _office_hours(rng: np.random.Generator, n: int) -> list[str]:
    """Sorted times from 09:00 to 17:00 on the weekdays of the first quarter of 2026."""
    days = [datetime(2026, 1, 1, 9) + timedelta(days=offset) for offset in range(90)]
    weekdays = [day for day in days if day.weekday() < 5]
    draws = zip(rng.integers(len(weekdays), size=n).tolist(), rng.integers(8 * 3600, size=n).tolist(), strict=True)
    return [f"{weekdays[day] + timedelta(seconds=second)}" for day, second in sorted(draws)]


def _blemish(log: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Add what real exports have, each in rows of its own that are chosen at random."""
    blemishes = [
        ("loan_result", "pending", 480),
        ("sex", None, 240),
        ("age", None, 120),
        ("region", None, 120),
        ("underwriter_call", "refer", 7),  # not a declared class, so quarantined
        ("p_repay", "1.7", 5),  # outside the declared range, so quarantined
    ]
    rows = rng.permutation(log.height)
    for column, value, count in blemishes:
        log = log.with_columns(log[column].clone().scatter(np.sort(rows[:count]), value))
        rows = rows[count:]
    return log
