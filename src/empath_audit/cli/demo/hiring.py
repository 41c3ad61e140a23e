"""A seeded, synthetic hiring funnel, whose tool is unfair in one job only. See docs/walk-throughs/hiring.md."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import norm

from empath_audit.stats.arrays import Mask

#: Each with its share of the applicants. Job, sex and race are independent.
JOBS = {"Customer support": 0.3, "Engineering": 0.25, "Finance": 0.15, "Sales": 0.3}
SEXES = {"Female": 0.48, "Male": 0.5, None: 0.02}
RACES = {
    "White": 0.42,
    "Hispanic or Latino": 0.2,
    "Black or African American": 0.18,
    "Asian": 0.13,
    "Two or More Races": 0.03,
    "Native American or Alaska Native": 0.006,
    "Native Hawaiian or Pacific Islander": 0.004,
    None: 0.03,
}

#: The planted truth. The tool passes PASS_RATE of those who reach it, but UNFAIR_RATIO times that of one sex in one
#: job. Nothing else depends on sex or race, at any stage.
TOOL_STAGE, THRESHOLD, PASS_RATE = "screen", 0.6, 0.35
UNFAIR_JOB, UNFAIR_SEX, UNFAIR_RATIO = "Engineering", "Female", 0.55

#: The stages in order, by whether a knock-out comes first, and the share that each stage by people passes.
STAGES = {False: ("screen", "shortlist", "interview", "offer"), True: ("eligibility", "screen", "interview", "offer")}
PASSED_BY_PEOPLE = {"eligibility": 0.8, "shortlist": 0.6, "interview": 0.5, "offer": 0.6}

_SETTINGS = """\
# A synthetic hiring log: no applicant or decision in it is real.
system: synthetic-hiring-screen
synthetic: true
periods: [quarter]

sources:
  decisions:
    path: logs/*.csv

classes: [reject, pass]
positive: pass
favourable: pass

columns:
  case_id: id
  decided_at: decided
  score: {name: score, range: [0, 1]}

stages:                        # in order; a blank means that the applicant did not get there
  - {name: screen, by: model, decision: screen}
  - {name: shortlist, by: human, decision: shortlist}
  - {name: interview, by: human, decision: interview}
  - {name: offer, by: human, decision: offer}

groups: [sex, race]
strata: [job]                  # each job category is also audited by itself
"""


def write_log(folder: Path) -> Path:
    """Write the applications and the settings, whose path is returned."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    hiring_log().write_csv(folder / "logs" / "synthetic-applications.csv")
    (folder / "audit.yaml").write_text(_SETTINGS, encoding="utf-8")
    return folder / "audit.yaml"


def hiring_log(n: int = 12_000, seed: int = 0, knock_out: bool = False) -> pl.DataFrame:
    """Applications of the first quarter of 2026. With `knock_out`, people refuse some before the tool sees them."""
    rng = np.random.default_rng(seed)
    job, sex, race = (rng.choice(np.array(list(own), object), n, p=list(own.values())) for own in (JOBS, SEXES, RACES))
    chance = PASS_RATE * np.where((job == UNFAIR_JOB) & (sex == UNFAIR_SEX), UNFAIR_RATIO, 1)
    score = norm.cdf(norm.ppf(THRESHOLD) + rng.normal(norm.ppf(chance)) / 2).round(4)
    moments = np.datetime64("2026-01-01") + np.sort(rng.integers(90 * 86400, size=n)).astype("timedelta64[s]")
    columns = {
        "id": [f"application-{number:06d}" for number in range(n)],
        "decided": np.datetime_as_string(moments),
        "job": job.tolist(),
        "sex": sex.tolist(),
        "race": race.tolist(),
    }
    reached = np.ones(n, bool)
    for stage in STAGES[knock_out]:
        if stage == TOOL_STAGE:
            columns["score"], passed = _blank_unless(reached, score), score >= THRESHOLD
        else:
            passed = rng.random(n) < PASSED_BY_PEOPLE[stage]
        columns[stage] = _blank_unless(reached, np.where(passed, "pass", "reject"))
        reached &= passed
    return pl.DataFrame(columns)


def _blank_unless(reached: Mask, values: NDArray[Any]) -> pl.Series:
    return pl.select(pl.when(pl.Series(reached)).then(pl.Series(values))).to_series()
