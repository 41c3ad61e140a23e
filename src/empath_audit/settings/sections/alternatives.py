"""What the search for a less discriminatory alternative looks for."""

from collections.abc import Collection, Iterator
from typing import Annotated

from pydantic import Field

from empath_audit.settings.columns import Name, SettingsModel
from empath_audit.settings.typed import AS_SHARE


class Alternatives(SettingsModel):
    bare = "search"

    search: bool = Field(default=True, description="Whether to search, where the log allows it.")
    attribute: Name | None = Field(
        default=None, description="The attribute whose gap to narrow. By default, the one with the lowest ratio."
    )
    tolerance: Annotated[float, Field(ge=0, le=0.5), AS_SHARE] = Field(
        default=0.01, description="The most accuracy that an alternative may lose: 0.01 is one point."
    )

    def problems(self, observed: Collection[str]) -> Iterator[str]:
        if self.attribute is not None and self.attribute not in observed:
            remedy = f"Name one that is ({', '.join(observed)})" if observed else "Remove it"
            yield f"alternatives.attribute: '{self.attribute}' is not under `groups` with a column of its own. {remedy}"
