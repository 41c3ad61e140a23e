"""The stages of a funnel."""

from typing import Literal

from pydantic import Field

from empath_audit.settings.columns import LabelColumn, Name, SettingsModel

MAX_STAGES = 12


class Stage(SettingsModel):
    name: Name = Field(description="The stage's name, as reports show it.")
    by: Literal["human", "model"] = Field(description="Who decides at this stage.")
    decision: LabelColumn = Field(description="Its decision. A blank means that the case did not get there.")
