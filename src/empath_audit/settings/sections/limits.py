"""`limits`: the form of each. Which metrics there are is known higher up, in `analyses/limits/rules.py`."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from empath_audit.metrics.design import Limit
from empath_audit.prose import plain
from empath_audit.settings.columns import Name, SettingsModel, as_list
from empath_audit.settings.typed import AS_SHARE

_GAPS = ("selection_rate_gap", "accuracy_gap", "tpr_gap", "fpr_gap", "ppv_gap", "equalized_odds_gap")
#: The metrics that take a bare number, and what it means.
BARE = {"impact_ratio": "at_least"} | dict.fromkeys(_GAPS, "at_most")


class LimitSetting(SettingsModel):
    at_least: Annotated[FiniteFloat, AS_SHARE] | None = Field(default=None, description="The lowest value that passes.")
    at_most: Annotated[FiniteFloat, AS_SHARE] | None = Field(default=None, description="The highest value that passes.")
    subject: Name | None = Field(default=None, description="Whose figure, as in metrics.csv. By default, everyone's.")

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least, at_most or both")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            ends = f"at_least ({plain(self.at_least)}) is above at_most ({plain(self.at_most)})"
            raise ValueError(f"{ends}, so nothing could meet it. Swap them")
        return self


Limits = dict[Name, Annotated[tuple[LimitSetting, ...], BeforeValidator(as_list)]]
Given = Mapping[str, Sequence[LimitSetting]]


def in_long_form(given: Any) -> Any:
    """A bare number that has no meaning becomes an empty list, which `limit_problems` refuses."""
    if not isinstance(given, Mapping):
        return given
    bare = {metric: own for metric, own in given.items() if not isinstance(own, Mapping | list | tuple)}
    return {**given, **{metric: {BARE[metric]: own} if metric in BARE else () for metric, own in bare.items()}}


def bare_number(metric: str, own: LimitSetting) -> float | None:
    """The number that says the same, if one does."""
    given = own.model_dump(exclude_none=True)
    return given[BARE[metric]] if list(given) == [BARE.get(metric)] else None


def in_short_form(limits: Given) -> dict[str, Any]:
    """For the settings' hash, which is the same for both ways of writing a limit."""
    return {
        metric: number
        if len(several) == 1 and (number := bare_number(metric, several[0])) is not None
        else [own.model_dump(exclude_none=True) for own in several]
        for metric, several in limits.items()
    }


def stated(limits: Given) -> tuple[Limit, ...]:
    return tuple(
        Limit(metric, own.at_least, own.at_most, own.subject) for metric, several in limits.items() for own in several
    )


def limit_problems(limits: Given) -> Iterator[str]:
    for metric, several in limits.items():
        if not several:
            close = difflib.get_close_matches(metric.lower(), BARE, n=1, cutoff=0.8)
            yield (
                f"limits.{metric}: say which way this limit goes, as in {{at_least: 0.7}} or {{at_most: 0.1}}. "
                + (f"Or rename it to '{close[0]}'" if close else f"A bare number is only for {', '.join(BARE)}")
            )
        subjects = [own.subject for own in several]
        if len(set(subjects)) < len(subjects):
            yield f"limits.{metric}: two limits are for the same subject. Give each its own `subject`, or join them"
        ends = [end for own in several for end in (own.at_least, own.at_most) if end is not None]
        if metric in BARE and not all(0 <= end <= 1 for end in ends):
            yield f"limits.{metric}: this should be from 0 to 1. For a percentage, add its sign, as in 80%"
