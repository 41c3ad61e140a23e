"""A user's own suite. It sees one whole file at a time, so `mostly`, uniqueness and row counts keep their meaning."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

from empath_audit.errors import SettingsError
from empath_audit.expectations.engine import CrashedRuleError, Verdict, validate
from empath_audit.expectations.results import RuleResult, row_counts
from empath_audit.expectations.rules import Operand, Rule, View
from empath_audit.settings.json_file import read_json

_PROBE = "_selected"
#: pandas cannot compute with decimals and categories either, and holds the decimal 0.1 to be less than the bound 0.1.
_LIKE_TEXT = ("string", "mixed", "mixed-integer", "decimal", "categorical")


class TypedCells(Protocol):
    """One file's columns in pandas, indexed by position."""

    declares_types: bool  # so that digits in a column of text are meant as text

    def has(self, name: str) -> bool: ...

    def frame(self, names: Collection[str], view: View) -> Any: ...

    def converted(self, name: str, operand: Operand) -> tuple[Any, Any]:
        """A column of text as such values, and whether each cell holds something else."""


@dataclass(frozen=True)
class Suite:
    origin: str
    rules: tuple[Rule, ...]

    @classmethod
    def read(cls, path: Path, origin: str) -> Self:
        remedy = "Save `suite.to_json_dict()` as JSON: it has a list of `expectations`, each with `type` and `kwargs`."
        saved = read_json(path, remedy, label=origin)
        try:
            rules = tuple(
                Rule(number, {**rule, "type": str(rule["type"]), "kwargs": dict(rule["kwargs"])})
                for number, rule in enumerate(saved["expectations"], 1)
            )
        except (ValueError, KeyError, TypeError):
            raise SettingsError(f"{origin}: this is not a Great Expectations suite. {remedy}") from None
        return cls(origin, rules)

    def columns(self) -> set[str]:
        """The names whose cells it may need."""
        return {name for rule in self.rules if rule.view != "header" for name in (*rule.columns, *rule.condition_names)}

    @property
    def sees_types(self) -> bool:
        return any(rule.view == "typed" or rule.condition for rule in self.rules)

    def planned(self) -> dict[int, RuleResult]:
        """Each rule by its number, as not yet run."""
        return {rule.number: RuleResult(self.origin, rule.shown) for rule in self.rules}

    def judge(self, rule: Rule, cells: TypedCells) -> tuple[RuleResult, Collection[int]]:
        """Its result, and the positions of the rows that it sets aside; none if it fails on the whole.

        An observed value is left out, since a minimum or a set of distinct values is a cell.
        """
        verdict = self._judge(rule, cells)
        counts = row_counts(**verdict.counts) if {"element_count", "unexpected_count"} <= set(verdict.counts) else {}
        result = RuleResult(self.origin, rule.shown, verdict.passed, counts)
        return result, () if verdict.passed else verdict.failing

    def _judge(self, rule: Rule, cells: TypedCells) -> Verdict:
        if rule.view != "header" and (absent := [name for name in rule.columns if not cells.has(name)]):
            raise SettingsError(f"{self.origin} checks column '{absent[0]}', which is not there. Correct the suite.")
        frame = cells.frame(rule.columns, rule.view)
        if rule.condition and rule.view != "header":
            frame = frame.loc[self._selected(rule, cells)]
        if rule.operand and (text := [name for name in frame if _kind(frame[name]) in _LIKE_TEXT]):
            return self._judge_text(rule, frame, {name: cells.converted(name, rule.operand) for name in text}, cells)
        return self._run(rule, frame)

    def _selected(self, rule: Rule, cells: TypedCells) -> list[int]:
        """The rows that meet the condition. It runs apart, since it may need as numbers what the rule needs as text."""
        frame = cells.frame([name for name in rule.condition_names if cells.has(name)], rule.condition_view)
        probe = {"type": "expect_column_values_to_be_null", "kwargs": {"column": _PROBE, **rule.condition}}
        try:
            [verdict] = validate(frame.assign(**{_PROBE: 0}), [probe], {}, self.origin, first=rule.number)
        except CrashedRuleError:
            raise SettingsError(
                f"{self.origin}: the `row_condition` of rule {rule.number} could not be run on this data. Check that "
                "its columns are there, and that its values suit them."
            ) from None
        return list(verdict.failing)

    def _judge_text(self, rule: Rule, frame: Any, converted: dict[str, tuple[Any, Any]], cells: TypedCells) -> Verdict:
        """A rule on numbers or dates, where pandas sees text: a CSV file's dates, 1,5 or a column with a stray word.

        Great Expectations would crash or fail every row. The other cells are judged as values, and the strays fail.
        """
        values = frame.assign(**{name: column.loc[frame.index] for name, (column, _) in converted.items()})
        strays = frame.index.intersection([at for _, stray in converted.values() for at in stray.index[stray]])
        if values.drop(strays)[list(converted)].isna().all().any():  # it holds no such values at all
            return self._run(rule, frame)
        if len(strays) or (cells.declares_types and any(_kind(frame[name]) != "decimal" for name in converted)):
            with suppress(CrashedRuleError):
                verdict = self._run(rule, frame)
                if verdict.passed or rule.only_orders or not len(strays):
                    return verdict
        verdict = self._run(rule, values.drop(strays))
        if not len(strays) or not (verdict.passed or verdict.failing):
            return verdict
        failing = [*strays, *(() if verdict.passed else verdict.failing)]
        unexpected = verdict.counts.get("unexpected_count", 0) + len(strays)
        counts = {**verdict.counts, "element_count": len(frame), "unexpected_count": unexpected}
        return replace(verdict, passed=False, failing=failing, counts=counts)

    def _run(self, rule: Rule, frame: Any) -> Verdict:
        return validate(frame, [rule.unconditional], {}, self.origin, first=rule.number)[0]


def _kind(column: Any) -> str:
    from pandas.api.types import infer_dtype

    return str(infer_dtype(column))
