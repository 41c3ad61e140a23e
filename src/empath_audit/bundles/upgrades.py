"""Brings the JSON of a snapshot that an earlier release stored to today's fields."""

import base64
from typing import Any

import polars as pl

_SCORE_TABLES = ("agreement_by_band", "roc", "reliability", "score_histogram")


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """One JSON object. Those that it holds have been upgraded already."""
    match stored:
        case {"class": ["patterns.rules", "Pattern"], "fields": own} if "chose" not in own:
            own["chose"] = own["among"].partition("the model chose ")[2]
        case {"class": ["metrics.results", "Analysis"], "fields": own} if "details" not in own:
            # Only sentences said these two things.
            own["few_reviewers"] = any("these reviewers only" in caveat for caveat in own["caveats"])
            if own["ratings"]:
                figures = pl.read_parquet(base64.b64decode(own["figures"]["table"]))
                differing = figures.filter(pl.col("reason").str.starts_with("Some cases have rows that differ"))
                own["ratings"]["fields"]["conflicting"] = differing["construct"].unique().to_list()
        case {"class": ["reports.content", "ReportInput"], "fields": {"analysis": results} as own}:
            # Each analysis had fields of its own, and a column's name and rules were one text.
            found = results["fields"]
            scores = {"class": ["scores", "ScoreTables"], "fields": {name: found[name] for name in _SCORE_TABLES}}
            found["details"] = list(filter(None, [scores, own["patterns"], own["thresholds"], found["ratings"]]))
            columns = {role: text.split("; ") for role, text in own["columns"]}
            own["results"] = results
            own["columns"] = [[role, name] for role, (name, *_) in columns.items()]
            own["column_rules"] = {"items": [[role, rules] for role, (_, *rules) in columns.items() if rules]}
    return stored
