"""Which cases no person saw."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter

from empath_audit.settings.columns import Column, Labels
from empath_audit.text import fold


class RouteColumn(Column):
    values: Labels = Field(min_length=1, description="The values that mean that no person saw the case.")


def _blank_or_column(given: Any) -> Any:
    """Settled here, so that a mistake is not reported for each side of the union."""
    if not isinstance(given, str):
        return None if given is None else TypeAdapter(RouteColumn).validate_python(given)
    if fold(given) != "blank":
        raise ValueError(f"give `blank`, or a column and its values, as in {{name: {given}, values: [auto]}}")
    return "blank"


Automatic = Annotated[Literal["blank"] | RouteColumn | None, BeforeValidator(_blank_or_column)]
