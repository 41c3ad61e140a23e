"""The built-in gate. It judges a screen: one line for each kind of row, with the extremes of its numbers.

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
#: The kinds that have passed, each with its settings. Most files bring no other, and need no new run.
_passed: set[tuple[Any, ...]] = set()


@cache
def _rules() -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = json.loads(Path(__file__).with_name("rows.json").read_bytes())["expectations"]
    return rules


def judge(kinds: pl.DataFrame, classes: Sequence[str], ranges: Mapping[str, tuple[float, float]]) -> dict[int, str]:
    """The reason for quarantine of each failing `kind`. The other columns are a role, or its `_min` or `_max`."""
    described = kinds.drop("kind", "n", *(f"{role}_{end}" for role in ranges for end in _ENDS))
    settings = (tuple(classes), tuple(ranges.items()), tuple(described.columns))
    names = [(settings, row) for row in described.rows()]
    if _passed.issuperset(names):
        return {}
    ends = [kinds.with_columns(pl.col(f"{role}_{end}").alias(role) for role in ranges) for end in _ENDS]
    reasons = _reasons(pl.concat(ends), classes, ranges)
    _passed.update(name for name, kind in zip(names, kinds["kind"], strict=True) if kind not in reasons)
    return reasons


def _reasons(screen: pl.DataFrame, classes: Sequence[str], ranges: Mapping[str, tuple[float, float]]) -> dict[int, str]:
    parameters: dict[str, Any] = {"classes": list(classes)}
    for role, (low, high) in ranges.items():
        parameters |= {f"{role}_low": low, f"{role}_high": high}
    rules = [rule for rule in _rules() if rule["kwargs"]["column"] in screen.columns]
    reasons: dict[int, str] = {}
    for verdict in validate(screen.to_pandas(), rules, parameters, "the built-in suite"):
        column = screen[verdict.rule["kwargs"]["column"]]
        for line in map(int, verdict.failing):
            reasons.setdefault(screen["kind"][line], verdict.rule["meta"]["reason"].format(value=column[line]))
    return reasons
