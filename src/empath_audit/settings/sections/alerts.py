"""Where alerts go, and when silence is one."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from empath_audit.settings.columns import SettingsModel, as_list
from empath_audit.settings.typed import AS_COUNT


class Alerts(SettingsModel):
    urls: Annotated[tuple[str, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Environment variables, written as ${NAME}, that each hold one Apprise URL."
    )
    silent_days: Annotated[int, Field(ge=1), AS_COUNT] | None = Field(
        default=None, description="Days without a decision that raise an alert. By default the log's habits say."
    )

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(url[2:-1] for url in self.urls))

    @field_validator("urls")
    @classmethod
    def _from_the_environment(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"\$\{[A-Za-z_][A-Za-z0-9_]*\}", url) for url in urls):
            raise ValueError("a URL is a secret. Put it in an environment variable, and write ${ITS_NAME} here")
        return urls
