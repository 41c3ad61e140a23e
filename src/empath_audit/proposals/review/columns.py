"""The columns of the files that hold queued and reviewed cases."""

from typing import Any

import polars as pl

#: What each run offers for review, in the order to review it. The file of reviewed cases has the same columns.
#: Reviewers' verdicts come back through sql/proposals/inbox.sql.
QUEUE: dict[str, Any] = {
    "item": pl.String,  # names one judgement, the same in every run, and tells nothing about it
    "case_id": pl.String,
    "day": pl.Date,
    "why": pl.String,  # informative or random; for a sample to label, which holds no decision, label_ and its kind
    "human": pl.String,
    "model": pl.String,
    "model_score": pl.Float64,
    "rationale": pl.String,  # the model's, as logged
    "text": pl.String,
    "groups": pl.List(pl.Struct({"name": pl.String, "value": pl.String})),
    "features": pl.List(pl.Struct({"name": pl.String, "value": pl.String})),
    "patterns": pl.List(pl.String),
    # The correction model's, in log-odds of the positive class.
    "contributions": pl.List(pl.Struct({"name": pl.String, "value": pl.Float64})),
}
