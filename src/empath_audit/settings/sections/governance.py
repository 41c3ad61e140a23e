"""What may be recorded about reviewers, what it may be used for, and for how long."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from empath_audit.prose import counted
from empath_audit.settings.columns import Labels, SettingsModel, as_list
from empath_audit.settings.typed import AS_COUNT, AS_KEYWORD
from empath_audit.text import fold_name

ScopedAnalysis = Literal["traces", "patterns", "influence", "per_reviewer", "tone"]

#: The only purposes that a scope may name, each with how a notice words it.
PURPOSES = {
    "fairness_audit": "checking whether groups of people are treated fairly",
    "oversight": "checking whether human oversight of the model works",
    "compliance": "reporting to regulators",
    "model_improvement": "improving the model",
    "training": "improving training and guidance for reviewers",
    "research": "research on how people and models decide",
}
REFUSED = "persuasion, advertising and predictive policing of individuals"


def _purposes(given: Any) -> Any:
    """A closed list, so that no other spelling of a refused purpose can pass."""
    given = as_list(given)
    if not isinstance(given, list | tuple):
        return given
    named = {fold_name(str(purpose)).replace("-", "_") for purpose in given}
    if refused := sorted(named - set(PURPOSES)):
        raise ValueError(
            f"'{refused[0]}' is not a permitted purpose; {REFUSED} are always refused. "
            f"Choose from: {', '.join(PURPOSES)}"
        )
    return [purpose for purpose in PURPOSES if purpose in named]


class Behaviour(SettingsModel):
    basis: Annotated[Literal["legal_obligation", "consent", "legitimate_interest", "public_task"], AS_KEYWORD] = Field(
        description="The legal basis for storing timing, confidence and free text."
    )


class Scope(SettingsModel):
    purposes: Annotated[tuple[str, ...], BeforeValidator(_purposes, json_schema_input_type=Labels)] = Field(
        default=("fairness_audit", "oversight", "compliance"),
        min_length=1,
        description=f"What the data is used for: {', '.join(PURPOSES)}.",
    )
    analyses: Annotated[tuple[Annotated[ScopedAnalysis, AS_KEYWORD], ...], BeforeValidator(as_list)] = Field(
        default=("traces", "patterns", "influence"), description="The optional analyses that may run."
    )

    def allows(self, name: ScopedAnalysis) -> bool:
        if name not in get_args(ScopedAnalysis):
            raise ValueError(f"the scope policy knows no analysis '{name}'")
        return name in self.analyses


class Retention(SettingsModel):
    days: Annotated[int, Field(ge=1, le=36_500), AS_COUNT] | None = Field(
        default=None, description="Keep rows for this many days."
    )
    months: Annotated[int, Field(ge=1, le=1_200), AS_COUNT] | None = Field(
        default=None, description="Keep rows for this many months."
    )

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if (self.days is None) == (self.months is None):
            raise ValueError("give days or months, as in `retention: {months: 24}`")
        return self

    def __str__(self) -> str:
        return counted(self.days, "day") if self.days else counted(self.months or 0, "month")

    @property
    def under_six_months(self) -> bool:
        return self.days < 184 if self.days else (self.months or 0) < 6  # July to December has 184 days

    def first_kept(self, day: date) -> date:
        """The oldest day whose rows outlive the run for `day`."""
        after = day + timedelta(days=1)
        if self.days:
            return after - timedelta(days=self.days)
        year, month = divmod(after.year * 12 + after.month - 1 - (self.months or 0), 12)
        return date(year, month + 1, min(after.day, monthrange(year, month + 1)[1]))
