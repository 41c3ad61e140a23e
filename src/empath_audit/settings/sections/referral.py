"""Which cases no person saw."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter

from empath_audit.settings.columns import BEHAVIOUR_ROLES, Column, Columns, Labels
from empath_audit.text import fold, fold_name


class RouteColumn(Column):
    values: Labels = Field(min_length=1, description="The values that mean that no person saw the case.")

    def is_reviewer(self, columns: Columns) -> bool:
        """As where the reviewer of an automatic case is "system". That column is stored as pseudonyms only."""
        return columns.reviewer is not None and fold_name(columns.reviewer.name) == fold_name(self.name)


def _blank_or_column(given: Any) -> Any:
    """Settled here, so that a mistake is not reported for each side of the union."""
    if not isinstance(given, str):
        return None if given is None else TypeAdapter(RouteColumn).validate_python(given)
    if fold(given) != "blank":
        raise ValueError(f"give `blank`, or a column and its values, as in {{name: {given}, values: [auto]}}")
    return "blank"


Automatic = Annotated[Literal["blank"] | RouteColumn | None, BeforeValidator(_blank_or_column)]


def automatic_problems(automatic: Automatic, columns: Columns) -> Iterator[str]:
    if automatic and not (columns.decides("human") and columns.decides("model")):
        yield (
            "automatic: it says whose decision took effect, so it needs both a human and a model decision. Map "
            "columns.human, and columns.model or a score with its threshold. A funnel needs only `stages`"
        )
    if not isinstance(automatic, RouteColumn):
        return
    for role, column in columns.mapped().items():
        if role in ("case_id", *BEHAVIOUR_ROLES) and fold_name(column.name) == fold_name(automatic.name):
            yield f"automatic: this is the column of columns.{role}. Make a column of its own with `query`"
    if set(map(fold, automatic.values)) & set(map(fold, automatic.missing)):
        yield "automatic: a value is listed under `missing` too (case and spaces do not count). Keep one"
