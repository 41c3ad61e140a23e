"""The built-in gate. It validates a screen: one line for each kind of row, with the extremes of its numbers.

Set, null and range rules hold for every row of a kind if they hold for its extremes, so ten million rows cost
Great Expectations no more than a hundred.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit.expectations.engine import validate

_ENDS = ("min", "max")
#: What each rule has passed before. Most files bring nothing else, and need no new run.
_passed: set[tuple[Any, ...]] = set()


@cache
def _rules() -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = json.loads(Path(__file__).with_name("rows.json").read_bytes())["expectations"]
    return rules


def failures(kinds: pl.DataFrame, classes: Sequence[str], ranges: Mapping[str, tuple[float, float]]) -> dict[int, str]:
    """Why each failing `kind` is quarantined. The other columns are a role, or its `_min`, `_max` or `_inside`."""

    def questions(rule: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """For each kind, all that the rule's verdict depends on."""
        role = rule["kwargs"]["column"]
        values = kinds[f"{role}_inside" if role in ranges else role]
        return [(role, rule["type"], tuple(classes), ranges.get(role), value) for value in values]

    mapped = [rule for rule in _rules() if rule["kwargs"]["column"] in (*kinds.columns, *ranges)]
    if not (rules := [rule for rule in mapped if not _passed.issuperset(questions(rule))]):
        return {}
    parameters: dict[str, Any] = {"classes": list(classes)}
    for role, (low, high) in ranges.items():
        parameters |= {f"{role}_low": low, f"{role}_high": high}
    screen = pl.concat(kinds.with_columns(pl.col(f"{role}_{end}").alias(role) for role in ranges) for end in _ENDS)
    reasons: dict[int, str] = {}
    for verdict in validate(screen.to_pandas(), rules, parameters, "the built-in suite"):
        column, asked = screen[verdict.rule["kwargs"]["column"]], questions(verdict.rule) * len(_ENDS)
        for line in map(int, verdict.failing):
            reasons.setdefault(screen["kind"][line], verdict.rule["meta"]["reason"].format(value=column[line]))
        _passed.update(set(asked) - {asked[int(line)] for line in verdict.failing})
    return reasons
