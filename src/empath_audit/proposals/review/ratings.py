"""An answer on a scale, as it is typed and as it is shown."""

import re
from collections.abc import Mapping, Sequence

from empath_audit.settings.model import Settings
from empath_audit.settings.scales import Scale
from empath_audit.warehouse.answers.form import as_verdict, ratings_in, scales_asked

#: Three digits after a comma could be thousands.
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d{1,2})?|\.\d+)")


def rating_columns(settings: Settings) -> list[str]:
    """The sheet's headings, where there are several constructs. A single rating goes under `verdict`."""
    scales = scales_asked(settings)
    return [f"rating: {name}" for name in scales] * (len(scales) > 1)


def asked(name: str, scale: Scale) -> str:
    return f"{name or 'Rating'}, from {scale.min:g} to {scale.max:g}"


def read_ratings(scales: Mapping[str, Scale], cells: Sequence[str]) -> str:
    """The verdict to store. It raises ValueError with what to tell the labeller."""
    ratings = {}
    for (name, scale), cell in zip(scales.items(), cells, strict=True):
        text = cell.strip().replace("−", "-")
        if not (_NUMBER.fullmatch(text) and scale.min <= (value := float(text.replace(",", "."))) <= scale.max):
            raise ValueError(
                f"the rating{f' of {name}' * bool(name)} must be a number from {scale.min:g} to {scale.max:g}"
            )
        ratings[name] = value
    return as_verdict(ratings)


def shown(settings: Settings, verdict: str) -> str:
    ratings = ratings_in(verdict, scales_asked(settings))
    return ", ".join(f"{name} {value:g}".strip() for name, value in ratings.items()) or verdict
