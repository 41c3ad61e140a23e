"""Other models that scored the same cases, and decided none."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field, ValidationError, model_validator

from empath_audit.settings.columns import Column, Columns, Label, LabelColumn, Labels, Name, ScoreColumn, SettingsModel
from empath_audit.settings.typed import Number
from empath_audit.text import fold, fold_name, is_plain

MAX_CHALLENGERS = 10
MAX_CHALLENGER_NAME = 60

#: The roles whose column may be a challenger's too, as when the model's own score is tried at another threshold.
_MODELS_OWN = ("model", "score")


class Challenger(SettingsModel):
    score: Name | None = Field(default=None, description="The column with its score for the positive class.")
    at_least: Number | None = Field(default=None, description="A score at or above this is a positive decision.")
    above: Number | None = Field(default=None, description="A score above this is a positive decision.")
    range: tuple[Number, Number] | None = Field(default=None, description="A score outside it counts as none.")
    decision: Name | None = Field(default=None, description="In place of a threshold: the column with its decision.")
    values: dict[Label, Label] = Field(default={}, description="What each value of `decision` stands for.")
    missing: Labels = Field(default=(), description="Further values that mean 'not scored'.")

    @property
    def score_column(self) -> ScoreColumn | None:
        rules = self.model_dump(include={"at_least", "above", "range", "missing"})
        return ScoreColumn(name=self.score, **rules) if self.score else None

    @property
    def decision_column(self) -> LabelColumn | None:
        return LabelColumn(name=self.decision, values=self.values, missing=self.missing) if self.decision else None

    @property
    def columns(self) -> dict[str, Column]:
        """By their keys."""
        both: dict[str, Column | None] = {"score": self.score_column, "decision": self.decision_column}
        return {key: column for key, column in both.items() if column}

    @model_validator(mode="after")
    def _decides(self) -> Self:
        cut = self.at_least is not None or self.above is not None
        if self.decision and cut:
            raise ValueError("give `decision` or a threshold, not both")
        if not self.decision and not (self.score and cut):
            raise ValueError("give a score and its threshold, as in {score: p_v2, at_least: 0.5}, or a `decision`")
        if self.values and not self.decision:
            raise ValueError("`values` is for a `decision`. Remove it")
        if self.range and not self.score:
            raise ValueError("`range` is for a `score`. Remove it")
        try:
            _ = self.columns
        except ValidationError as error:
            raise ValueError(str(error.errors()[0]["ctx"]["error"])) from None
        return self


def challenger_problems(
    challengers: Mapping[str, Challenger], columns: Columns, others: Mapping[str, Sequence[Column]]
) -> Iterator[str]:
    """`others` holds the columns that are mapped outside `columns`, by their key in the settings."""
    if challengers and not columns.decides("model"):
        yield "challengers: there is no model to compare with. Map columns.model, or a score with its threshold"
    mapped = columns.mapped().items()
    taken = {fold_name(own.name): f"the column of columns.{role}" for role, own in mapped if role not in _MODELS_OWN}
    taken |= {fold_name(own.name): f"listed under {key}" for key, listed in others.items() for own in listed}
    if len(set(map(fold, challengers))) < len(challengers):
        yield "challengers: two have the same name (case does not count). Rename one"
    missing: dict[str, set[str]] = {}
    for name, challenger in challengers.items():
        if len(name) > MAX_CHALLENGER_NAME or not is_plain(name) or not fold(name):
            yield f"challengers: a name must be one line of at most {MAX_CHALLENGER_NAME} characters. Rename that one"
            continue
        for key, column in challenger.columns.items():
            words = set(map(fold, column.missing))
            if use := taken.get(fold_name(column.name)):
                yield f"challengers.{name}.{key}: '{column.name}' is already {use}. Give the challenger's own column"
            elif missing.setdefault(fold_name(column.name), words) != words:
                yield f"challengers.{name}.missing: another challenger reads '{column.name}' too. Use one list"
