"""What the correction model, trust and the review queue learn from."""

from typing import Annotated

from pydantic import Field

from empath_audit.settings.columns import SettingsModel
from empath_audit.settings.typed import AS_COUNT


class Learning(SettingsModel):
    window_days: Annotated[int, Field(ge=2, le=3_650), AS_COUNT] = Field(
        default=365, description="How many of the latest days are learned from."
    )
    half_life_days: Annotated[int, Field(ge=7, le=36_500), AS_COUNT] = Field(
        default=90, description="A decision this old counts half."
    )
    queue_size: Annotated[int, Field(ge=0, le=5_000), AS_COUNT] = Field(
        default=50, description="How many cases each run offers for review."
    )
    protected_inputs: bool = Field(default=False, description="Whether a policy may test a protected attribute.")
