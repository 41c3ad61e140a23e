"""The built-in gate, which runs the suites in `suites/`.

It validates a screen: one line for each kind of row, with the extremes of its numbers. Set, null and range rules hold
for every row of a kind if they hold for its extremes, so ten million rows cost no more than a hundred.
"""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit.expectations.results import RuleResult, row_counts
from empath_audit.expectations.sidecar import validate

_ENDS = ("min", "max")
#: Their values are the parser's own words, which name a setting and never a cell.
_COMPLAINTS = ("unreadable", "off_scale")
#: What each rule has passed before. Most files bring nothing else, and need no new run.
_passed: set[tuple[Any, ...]] = set()
#: By limit, the largest share of bad rows that has passed it.
_passed_share: dict[float, float] = {}


@cache
def _rules(suite: str) -> list[dict[str, Any]]:
    path = Path(__file__).with_name("suites") / f"{suite}.json"
    rules: list[dict[str, Any]] = json.loads(path.read_bytes())["expectations"]
    return rules


def _not_run(suite: str, rule: Mapping[str, Any], parameters: Mapping[str, Any]) -> RuleResult:
    kwargs = {
        key: parameters[own["$PARAMETER"]] if isinstance(own, dict) else own for key, own in rule["kwargs"].items()
    }
    return RuleResult(suite, {key: rule[key] for key in ("type", "description", "severity")} | {"kwargs": kwargs})


@dataclass(frozen=True)
class RowGate:
    """The rules of one suite that bear on the mapped roles."""

    suite: str
    columns: Collection[str]
    classes: Sequence[str]
    ranges: Mapping[str, tuple[float, float]]
    #: Roles that several columns share. The screen has a row's first stray label, so null there does not mean blank.
    shared: Collection[str] = ()

    def planned(self) -> dict[str, RuleResult]:
        """Each rule by its column, as not yet run."""
        return {role: _not_run(self.suite, rule, self._parameters()) for role, rule in self._mapped().items()}

    def failing_kinds(self, kinds: pl.DataFrame) -> dict[str, set[int]]:
        """By role, each `kind` that fails its rule."""
        return {role: set(kinds["kind"].gather(lines)) for role, lines in self._failing(kinds).items() if lines}

    def judge(
        self, kinds: pl.DataFrame, failing: Mapping[str, Collection[int]]
    ) -> tuple[dict[int, str], dict[str, RuleResult]]:
        """Why each failing `kind` is quarantined, and each rule's result in rows.

        A kind has `n` rows. The other columns are a role, or its `_min`, `_max` or `_inside`.
        """
        reasons: dict[int, str] = {}
        numbers, results = kinds["kind"].to_list(), {}
        for role, planned in self.planned().items():
            lines = [line for line, kind in enumerate(numbers) if kind in failing.get(role, ())]
            for line in lines:
                value = self._values(kinds, role)[line]
                reasons.setdefault(kinds["kind"][line], self._mapped()[role]["meta"]["reason"].format(value=value))
            results[role] = planned.judged(not lines, self._counts(kinds, role, lines))
        return reasons, results

    def _mapped(self) -> dict[str, dict[str, Any]]:
        roles = {*self.columns, *self.ranges}
        return {rule["kwargs"]["column"]: rule for rule in _rules(self.suite) if rule["kwargs"]["column"] in roles}

    def _parameters(self) -> dict[str, Any]:
        parameters: dict[str, Any] = {"classes": list(self.classes)}
        for role, (low, high) in self.ranges.items():
            parameters |= {f"{role}_low": low, f"{role}_high": high}
        return parameters

    def _values(self, kinds: pl.DataFrame, role: str) -> pl.Series:
        return kinds[f"{role}_inside" if role in self.ranges else role]

    def _failing(self, kinds: pl.DataFrame) -> dict[str, list[int]]:
        """By role, the lines of `kinds` that fail its rule."""

        def questions(role: str) -> list[tuple[Any, ...]]:
            """For each kind, all that the rule's verdict depends on."""
            rule = (self.suite, role, tuple(self.classes), self.ranges.get(role))
            return [(*rule, value) for value in self._values(kinds, role)]

        if not (
            rules := {role: rule for role, rule in self._mapped().items() if not _passed.issuperset(questions(role))}
        ):
            return {}
        screen = pl.concat(
            kinds.with_columns(pl.col(f"{role}_{end}").alias(role) for role in self.ranges) for end in _ENDS
        )
        verdicts, failing = validate(screen.to_dict(as_series=False), list(rules.values()), self._parameters()), {}
        for role, verdict in zip(rules, verdicts, strict=True):
            failing[role], asked = sorted({int(line) % kinds.height for line in verdict.failing}), questions(role)
            _passed.update(set(asked) - {asked[line] for line in failing[role]})
        return failing

    def _counts(self, kinds: pl.DataFrame, role: str, failing: Sequence[int]) -> dict[str, Any]:
        sizes, values = kinds["n"].to_list(), self._values(kinds, role).to_list()
        skips_blanks = not self._mapped()[role]["type"].endswith("_null") and role not in self.shared
        blanks = sum(n for n, value in zip(sizes, values, strict=True) if value is None)
        counts = row_counts(sum(sizes), sum(sizes[line] for line in failing), blanks if skips_blanks else None)
        if failing and role in _COMPLAINTS:
            complaints: Counter[str] = Counter()
            for line in failing:
                complaints[values[line]] += sizes[line]
            counts["details"] = {"reasons": dict(sorted(complaints.items()))}
        return counts


def planned_share(limit: float) -> RuleResult:
    [rule] = _rules("file")
    return _not_run("file", rule, {"max_bad_share": limit})


def judge_share(share: float, limit: float) -> RuleResult:
    """Whether a file with this share of bad rows may load."""
    passed = limit in _passed_share and share <= _passed_share[limit]
    if not passed:
        [verdict] = validate({"bad_share": [float(share)]}, _rules("file"), {"max_bad_share": limit})
        if passed := verdict.passed:
            _passed_share[limit] = share
    return planned_share(limit).judged(passed, {"observed_value": float(share)})
