"""A seeded, synthetic log of PHQ-9 and GAD-7 ratings. docs/reference/demo.md describes its planted effects."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

TEXTS = 1_800
CLINICIANS = 12
TOPS = {"PHQ-9": 27, "GAD-7": 21}

# The planted effects. Sex and age are in none of them.
CORRELATION = 0.5  # between depression and anxiety
BLUR = 0.8  # how far the model moves each rating towards the mean of the two
GENERATED_SHARE = 0.3
MODEL_NOISE = {"human": 0.6, "model": 0.2}  # by who wrote the text, in standard deviations of the state
CLINICIAN_NOISE = 0.45
OFF_SCALE = 6

_SETTINGS = """\
# Settings for a synthetic log of ratings. No person or rating in it is real.
system: synthetic-symptom-ratings
synthetic: true
periods: [quarter]

sources:
  decisions:
    path: logs/*.csv

key: [case_id, reviewer]       # two clinicians rate each text; the construct is part of the key too
constructs:
  PHQ-9: {scale: phq9}
  GAD-7: {scale: gad7}

columns:
  case_id: text_id
  decided_at: rated_on
  reviewer: clinician
  construct: instrument
  human: clinician_rating
  model: model_rating
  outcome: reference           # the writer's self-report, or the score that a generated text was to portray
  text_origin: written_by

groups:
  sex: sex
  age: {name: age, bins: [30, 50]}
"""


def write_log(folder: Path, seed: int = 0) -> Path:
    """Write a file of ratings for each month, and the settings, whose path is returned."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    for (month,), rows in ratings_log(seed).group_by(pl.col("rated_on").dt.strftime("%Y-%m")):
        rows.write_csv(folder / "logs" / f"ratings-{month}.csv")
    (folder / "audit.yaml").write_text(_SETTINGS, encoding="utf-8")
    return folder / "audit.yaml"


def ratings_log(seed: int = 0) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    states = rng.multivariate_normal([0, 0], [[1, CORRELATION], [CORRELATION, 1]], TEXTS, method="cholesky")
    generated = rng.random(TEXTS) < GENERATED_SHARE
    noise = np.where(generated, MODEL_NOISE["model"], MODEL_NOISE["human"])[:, None]
    model = states + BLUR * (states.mean(axis=1, keepdims=True) - states) + noise * rng.normal(size=states.shape)
    first = rng.integers(CLINICIANS, size=TEXTS)
    texts = pl.DataFrame(
        {
            "text_id": [f"T{number:05}" for number in range(1, TEXTS + 1)],
            "rated_on": [date(2026, 1, 1) + timedelta(days=int(day)) for day in np.sort(rng.integers(90, size=TEXTS))],
            "written_by": np.where(generated, "model", "human"),
            "sex": rng.choice(["female", "male"], TEXTS),
            "age": rng.integers(18, 75, size=TEXTS),
        }
    )
    parts = []
    for clinicians in (first, (first + rng.integers(1, CLINICIANS, size=TEXTS)) % CLINICIANS):
        human = states + CLINICIAN_NOISE * rng.normal(size=states.shape)
        for index, (name, top) in enumerate(TOPS.items()):
            latent = {"clinician_rating": human, "model_rating": model, "reference": states}
            parts.append(
                texts.with_columns(
                    pl.Series("clinician", [f"CL-{number + 1:02}" for number in clinicians]),
                    pl.lit(name).alias("instrument"),
                    *(
                        pl.Series(column, np.rint(top * (0.4 + 0.2 * values[:, index])).clip(0, top), pl.Int64)
                        for column, values in latent.items()
                    ),
                )
            )
    log = pl.concat(parts).sort("text_id", "clinician", "instrument")
    slips = np.sort(rng.choice(log.height, OFF_SCALE, replace=False))
    return log.with_columns(log["clinician_rating"].clone().scatter(slips, 99))
