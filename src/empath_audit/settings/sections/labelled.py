"""How the cases that have a human label or an outcome were chosen, where only a sample has one."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from empath_audit.text import fold_name


def _as_typed(given: Any) -> Any:
    return fold_name(given).replace("-", "_") if isinstance(given, str) else given


Labelled = Annotated[Literal["random", "by_model"] | None, BeforeValidator(_as_typed)]
