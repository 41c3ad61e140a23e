"""Settings that have been checked, and the hash that tells when they have changed."""

import hashlib
import json
from typing import Any, Self

from pydantic import model_validator

from empath_audit.settings import rules
from empath_audit.settings.fields import SettingsFields
from empath_audit.settings.sections.limits import in_short_form
from empath_audit.settings.sources import PLACE_KEYS


def digest(value: Any) -> str:
    """A stable hash of plain data."""
    return hashlib.sha256(json.dumps(value, default=str, ensure_ascii=True).encode()).hexdigest()


class Settings(SettingsFields):
    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if problems := rules.problems(self):
            raise ValueError("\n".join(problems))
        return self

    @property
    def effective(self) -> dict[str, Any]:
        """What can change a figure or a report, and not where files lie. Defaults stay out of it, so that a release
        which adds a setting leaves it as it was."""
        places: dict[str, Any] = dict.fromkeys(("workspace", "output", "periods", "schedule", "dask", "alerts"), True)
        places |= dict.fromkeys(("retention", "learning", "exports", "declarations", "base_url", "memory"), True)
        places["thresholds"] = {"window_days"}
        places["columns"] = {"case_id": {"keyed"}}
        places["sources"] = dict.fromkeys(("decisions", "outcomes"), PLACE_KEYS)
        effective = self.model_dump(mode="json", exclude=places, exclude_defaults=True)
        effective |= {"limits": in_short_form(self.limits)} if self.limits else {}
        sources = {
            kind: source for kind, source in effective.pop("sources", {}).items() if source or kind == "outcomes"
        }
        return effective | ({"sources": sources} if sources else {})

    @property
    def hash(self) -> str:
        return digest(self.effective)
