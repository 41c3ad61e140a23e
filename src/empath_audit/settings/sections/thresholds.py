"""What a threshold proposal must meet, and what errors cost."""

from collections.abc import Collection, Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from empath_audit.settings.columns import Labels, Name, SettingsModel
from empath_audit.settings.typed import AS_COUNT, AS_KEYWORD, AS_NUMBER, AS_SHARE

Cost = Annotated[float, Field(ge=1e-9, le=1e12), AS_NUMBER]


class Costs(SettingsModel):
    false_positive: Cost = Field(default=1, description="The cost of a positive decision that proves wrong.")
    false_negative: Cost = Field(default=1, description="The cost of a negative decision that proves wrong.")


class Thresholds(SettingsModel):
    constraint: Annotated[Literal["equalized_odds", "equal_opportunity", "impact_ratio"], AS_KEYWORD] = Field(
        description="What a proposed cut must meet."
    )
    gap: Annotated[float, Field(ge=0, le=1), AS_SHARE] = Field(
        default=0.05, description="The largest gap in error rates that is allowed."
    )
    ratio: Annotated[float, Field(gt=0, le=1), AS_SHARE] = Field(
        default=0.8, description="The lowest impact ratio that is allowed."
    )
    across: Labels = Field(default=(), description="The attributes that the constraint holds for. By default, all.")
    per_group: Name | None = Field(default=None, description="Also propose a cut for each group of this attribute.")
    costs: Costs = Field(default=Costs(), description="What each kind of error costs.")
    window_days: Annotated[int, Field(ge=7, le=3_660), AS_COUNT] = Field(
        default=365, description="The days that the flows' proposal rests on."
    )

    @property
    def by_ratio(self) -> bool:
        return self.constraint == "impact_ratio"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        needed, other = ("ratio", "gap") if self.by_ratio else ("gap", "ratio")
        if getattr(self, other) != type(self).model_fields[other].default:
            raise ValueError(f"`{other}` does not apply to {self.constraint}. Give `{needed}`")
        if self.per_group and set(self.across) - {self.per_group}:
            raise ValueError("with `per_group`, the constraint holds across that attribute alone. Remove `across`")
        return self

    def attributes(self, groups: Collection[str]) -> list[str]:
        """Those that the constraint holds for."""
        named = [self.per_group] if self.per_group else self.across or groups
        return [name for name in groups if name in named]

    def problems(self, groups: Collection[str]) -> Iterator[str]:
        for key, name in (("per_group", self.per_group), *(("across", name) for name in self.across)):
            if name is not None and name not in groups:
                yield f"thresholds.{key}: '{name}' is not under `groups`. Name one that is ({', '.join(groups)})"
