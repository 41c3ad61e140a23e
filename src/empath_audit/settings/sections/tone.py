"""What scores the tone of a case's text."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from empath_audit.settings.columns import Label, Name, SettingsModel
from empath_audit.settings.typed import AS_NUMBER


class Tone(SettingsModel):
    model: Name | None = Field(
        default=None, description="A Hugging Face text classifier, as a folder or a hub id. By default, a lexicon."
    )
    labels: dict[Label, Annotated[float, Field(ge=-1, le=1), AS_NUMBER]] = Field(
        default={}, description="The tone of each of the model's labels, from -1 (negative) to 1 (positive)."
    )

    @model_validator(mode="after")
    def _labels_need_a_model(self) -> Self:
        if self.labels and not self.model:
            raise ValueError("`labels` describes a classifier. Name one under `model`, or remove it")
        return self
