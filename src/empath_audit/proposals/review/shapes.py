"""The two files through which runs and reviewers meet. Both lie where erasure and retention reach them."""

from typing import Any

import polars as pl

#: What each run offers for review, in the order to review it. Cases with a verdict are left out.
QUEUE = pl.Schema(
    dict[str, Any](
        {
            "item": pl.String,  # names one judgement, the same in every run, and tells nothing about it
            "case_id": pl.String,
            "day": pl.Date,
            "why": pl.String,  # informative or random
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
    )
)

#: Rows are only added, except by erasure and retention. An author's latest verdict on an item stands.
INBOX = """
create table if not exists verdicts (
    id integer primary key autoincrement,
    item text not null,
    case_id text not null,
    why text not null,
    verdict text,           -- the class that the author holds to be right; null if they cannot tell
    blind integer not null, -- 1 if it was given before either decision was shown
    author text not null,
    given_at text not null  -- ISO 8601, in UTC
)
"""
