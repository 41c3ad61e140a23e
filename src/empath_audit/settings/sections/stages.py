"""The stages of a funnel."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from empath_audit.settings.columns import Column, Columns, LabelColumn, Name, SettingsModel
from empath_audit.settings.typed import AS_KEYWORD
from empath_audit.text import fold, fold_name, is_plain

MAX_STAGES = 12
MAX_STAGE_NAME = 60

#: The roles whose column may be a stage's too.
_DECISIONS = ("human", "model", "human_initial", "outcome")


class Stage(SettingsModel):
    name: Name = Field(max_length=MAX_STAGE_NAME, description="The stage's name, as reports show it.")
    by: Annotated[Literal["human", "model"], AS_KEYWORD] = Field(description="Who decides at this stage.")
    decision: LabelColumn = Field(description="Its decision. A blank means that the case did not get there.")


def stage_problems(stages: Sequence[Stage], columns: Columns, others: Mapping[str, Sequence[Column]]) -> Iterator[str]:
    """`others` holds the columns that describe the case, by their key in the settings."""
    mapped = columns.mapped().items()
    taken = {fold_name(own.name): f"the column of columns.{role}" for role, own in mapped if role not in _DECISIONS}
    taken |= {fold_name(own.name): f"listed under {key}" for key, listed in others.items() for own in listed}
    names: set[str] = set()
    for place, stage in enumerate(stages):
        if not is_plain(stage.name) or not fold(stage.name):
            yield f"stages.{place}.name: it holds a line break or another character that cannot be shown. Remove that"
        elif fold(stage.name) in names:
            yield f"stages.{place}.name: two stages are called '{stage.name}' (case does not count). Rename one"
        if use := taken.get(fold_name(stage.decision.name)):
            yield f"stages.{place}.decision: '{stage.decision.name}' is already {use}. Give each its own column"
        names.add(fold(stage.name))
        taken[fold_name(stage.decision.name)] = "an earlier stage's column"
