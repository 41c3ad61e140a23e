"""Ratings on a scale: the scales, what is rated on them, and which columns hold the ratings."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from empath_audit.settings.columns import MAX_RATERS, Columns, DecisionColumn, Name, SettingsModel, as_list
from empath_audit.settings.typed import AS_NUMBER
from empath_audit.text import fold, fold_name

MAX_CONSTRUCTS = 50

RATERS = ("human", "model", "outcome")
ORIGINS = ("human", "model")
#: What `favourable` may name.
SIDES = ("below cutoff", "at or above cutoff")

NAMED = {
    "phq9": {"min": 0, "max": 27, "bands": (5, 10, 15, 20), "cutoff": 10},
    "gad7": {"min": 0, "max": 21, "bands": (5, 10, 15), "cutoff": 10},
}

Edge = Annotated[float, Field(ge=-1e6, le=1e6)]  # takes no decimal comma: `bands: 5,10` is a list without brackets
Point = Annotated[Edge, AS_NUMBER]


class Scale(SettingsModel):
    min: Point = Field(description="The lowest rating.")
    max: Point = Field(description="The highest rating.")
    bands: Annotated[tuple[Edge, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=20, description="Where each severity band but the lowest starts."
    )
    cutoff: Point | None = Field(default=None, description="A rating at or above it is a positive screen.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        if isinstance(given, Mapping | Scale):
            return given
        if named := NAMED.get(str(given).strip().lower().replace("-", "")):
            return named
        raise ValueError(f"name a scale ({' or '.join(NAMED)}), or give its range, as in {{min: 0, max: 10}}")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        if any(low >= high for low, high in pairwise((self.min, *self.bands))) or self.bands[-1:] > (self.max,):
            raise ValueError("bands must rise, from above min to at most max. The lowest band needs no entry")
        if self.cutoff is not None and not self.min < self.cutoff <= self.max:
            raise ValueError("cutoff must be above min and at most max")
        return self


class Rated(SettingsModel):
    """One construct. In a long log it has no columns of its own."""

    scale: Scale | None = Field(default=None, description="By default the audit's, or for a total its items' range.")
    human: Annotated[tuple[DecisionColumn, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=MAX_RATERS, description="A column for each rater, in one order throughout."
    )
    model: DecisionColumn | None = Field(default=None, description="The model's rating.")
    outcome: DecisionColumn | None = Field(default=None, description="The reference rating.")
    sum_of: Annotated[tuple[Name, ...], BeforeValidator(as_list)] = Field(default=(), description="A total's items.")
    blanks: Literal["missing", "zero", "prorate"] = Field(default="missing", description="A blank item, in a total.")
    reliability: Annotated[float, Field(gt=0, le=1), AS_NUMBER] | None = Field(
        default=None, description="Of one human rater."
    )

    def columns(self, role: str) -> tuple[DecisionColumn, ...]:
        return self.human if role == "human" else tuple(filter(None, [getattr(self, role)]))


@dataclass(frozen=True)
class Slot:
    """A column of ratings."""

    construct: str | None  # None in a long log
    role: str
    rater: int  # its place among the construct's human columns
    column: DecisionColumn

    @property
    def place(self) -> str:
        own = f"{self.role}.{self.rater + 1}" if self.rater else self.role
        if self.construct is None:
            return f"columns.{own}"
        return f"constructs.{self.construct}.{own}"

    @property
    def stored(self) -> str:
        own = "" if self.construct is None else f"{fold(self.construct)}."
        return f"rating.{own}{self.role}{self.rater or ''}"


@dataclass(frozen=True)
class Layout:
    """The settings that say where a log's ratings are."""

    scale: Scale | None
    constructs: Mapping[str, Rated]
    columns: Columns

    @property
    def wide(self) -> bool:
        return bool(self.constructs) and self.columns.construct_ is None

    @property
    def slots(self) -> list[Slot]:
        if not self.wide:
            humans = [Slot(None, "human", rater, column) for rater, column in enumerate(self.columns.humans.values())]
            return humans + [Slot(None, role, 0, own) for role in RATERS[1:] if (own := getattr(self.columns, role))]
        return [
            Slot(name, role, rater, column)
            for name, rated in self.constructs.items()
            for role in RATERS
            for rater, column in enumerate(rated.columns(role))
        ]

    @property
    def raters(self) -> tuple[str, ...]:
        mapped = {slot.role for slot in self.slots}
        return tuple(role for role in RATERS if role in mapped)

    @property
    def humans_per_row(self) -> int:
        return 1 + max((slot.rater for slot in self.slots), default=0)

    def scale_of(self, name: str | None) -> Scale:
        rated = self.constructs.get(name or "", Rated())
        if rated.sum_of and not rated.scale:
            low, high = self._span(rated)
            if not self.scale or (self.scale.min, self.scale.max) != (low, high):
                return Scale(min=low, max=high)
        scale = rated.scale or self.scale
        assert scale
        return scale

    def _span(self, total: Rated) -> tuple[float, float]:
        scales = [self.scale_of(item) for item in total.sum_of]
        return round(math.fsum(s.min for s in scales), 9), round(math.fsum(s.max for s in scales), 9)

    def problems(self) -> Iterator[str]:
        yield from self._column_problems()
        if len(set(map(fold, self.constructs))) < len(self.constructs):
            yield "constructs: two have the same name (case does not count)"
        unscaled = [name for name, own in self.constructs.items() if not (own.scale or self.scale or own.sum_of)]
        for name in unscaled:
            yield f"constructs.{name}: it has no scale. Give it a `scale`, or set one for the whole audit"
        for name, rated in self.constructs.items():
            if rated.sum_of and not unscaled:
                yield from (f"constructs.{name}.{problem}" for problem in self._total_problems(rated))
            elif not rated.sum_of and rated.blanks != "missing":
                yield f"constructs.{name}.blanks: this is a rule for a total. Add `sum_of`, or remove it"

    def _column_problems(self) -> Iterator[str]:
        columns, mapped = self.columns, self.columns.mapped()
        for role in filter(mapped.__contains__, ("score", "human_score", "human_initial", "human_initial_score")):
            yield f"columns.{role}: ratings on a scale have only human, model and outcome. Remove it"
        if columns.construct_ and not columns.case_id:
            yield "columns.construct: map columns.case_id too, which ties a case's ratings together"
        for value in columns.text_origin.values.values() if columns.text_origin else ():
            if fold(value) not in ORIGINS:
                yield f"columns.text_origin.values: '{value}' is neither human nor model. Use one of those"
        for name, rated in self.constructs.items():
            has_columns = any(rated.columns(role) for role in RATERS)
            if has_columns and not self.wide:
                yield f"constructs.{name}: with columns.construct, the ratings' columns go under `columns`. Move them"
            if self.wide and not (has_columns or rated.sum_of):
                yield f"constructs.{name}: map its human, model or outcome column, or for a long log columns.construct"
            if self.wide and 0 < len(rated.human) < self.humans_per_row:
                yield f"constructs.{name}.human: give {self.humans_per_row} columns, one per rater, as the others do"
        for role in filter(mapped.__contains__, RATERS if self.wide else ()):
            yield f"columns.{role}: in a wide log each construct maps its own. Move it, or map columns.construct"
        if self.humans_per_row > 1 and columns.reviewer:
            yield "columns.reviewer: each rater has a column here, so a row has no one reviewer. Remove it"
        seen: dict[str, Slot] = {}
        for slot in self.slots:
            first = seen.setdefault(fold_name(slot.column.name), slot)
            if first is not slot:
                yield f"{slot.place}: '{slot.column.name}' is the column of {first.place} too. Map each one once"
            for value in slot.column.values.values():
                if not _is_number(value):
                    yield f"{slot.place}.values: '{value}' is not a number. Give the rating that each word stands for"

    def _total_problems(self, total: Rated) -> Iterator[str]:
        items = [name for name, rated in self.constructs.items() if not rated.sum_of]
        if strays := [item for item in total.sum_of if item not in items]:
            yield f"sum_of: '{strays[0]}' is not a construct, or is itself a total. Choose from: {', '.join(items)}"
            return
        if not 2 <= len(set(total.sum_of)) == len(total.sum_of):
            yield "sum_of: list two or more different items"
        low, high = self._span(total)
        if total.scale and not total.scale.min <= low <= high <= total.scale.max:
            yield f"scale: its items add up to anything from {low:g} to {high:g}. Correct `sum_of` or the scales"
        ranges = {(scale.min, scale.max) for scale in map(self.scale_of, total.sum_of)}
        if total.blanks == "prorate" and len(ranges) > 1:
            yield "blanks: prorating needs items with one range. Use `missing`"
        if total.blanks == "zero" and not all(least <= 0 <= most for least, most in ranges):
            yield "blanks: zero is not on these items' scale. Use `missing` or `prorate`"
        for role in RATERS:
            if len({bool(self.constructs[item].columns(role)) for item in total.sum_of}) > 1:
                yield f"sum_of: only some of these items map `{role}`. Map it for all of them, or for none"


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
