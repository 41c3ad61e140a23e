"""Judgements by different people that the key takes for versions of one decision."""

from collections.abc import Iterator

from empath_audit import sql
from empath_audit.ingest.fields import Field, fields_of, key_of
from empath_audit.ingest.staging.checks import CONFLICT
from empath_audit.ingest.staging.spellings import spellings
from empath_audit.metrics.doubt import Doubt
from empath_audit.prose import counted
from empath_audit.settings.columns import LabelColumn
from empath_audit.settings.labels import Vocabulary
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.multipliers import COUNTED_ROWS

_ROLES = ("human", "human_score", "human_initial", "human_initial_score")
_BRIEF = "judgements by other reviewers of the same cases may have been dropped"
#: With no reviewer to tell by: corrections are the exception, and a file that is sent again changes few decisions.
_MOST_REDONE, _MOST_CHANGED, _FEWEST_CHANGED = 0.5, 0.1, 3


def dropped_reviewers(con: sql.Connection, settings: Settings, *, repeats: bool) -> Iterator[Doubt]:
    """Call it after `account`. `repeats` is whether any key has several versions."""
    key = key_of(settings, "decisions")
    judging = [field for field in fields_of(settings, "decisions") if field.role in ("human", "human_score")]
    several = settings.reviewer_columns or (settings.layout and settings.layout.humans_per_row > 1)
    if not key or not judging or "reviewer" in key or several:
        return
    if settings.columns.reviewer:
        aside = {*key, "reviewer"} <= set(con.table("_set_aside").columns)
        shape = {"key": key, "judging": [field.stored for field in judging], "repeats": repeats, "aside": aside}
        params = {"conflict": CONFLICT} if aside else None
        [(cases, lost)] = sql.fetch(con, "warehouse/doubts/other_reviewers", params, **shape)
        if cases:
            yield Doubt(
                f"In {counted(cases, 'case')}, rows by different reviewers are taken for versions of one decision, so "
                f"the figures leave out {counted(lost, 'judgement')}. If each reviewer's judgement should count, set "
                "`key: [case_id, reviewer]`.",
                _BRIEF,
                _ROLES,
            )
    elif repeats and sql.count(con, "_ranked_decisions") >= (
        most := _MOST_REDONE * sql.count(con, COUNTED_ROWS if settings.columns.count else "current_decisions")
    ):
        said = [_meaning(con, settings, field) for field in judging]
        shape = {"key": key, "said": said, "updated": settings.columns.updated_at is not None}
        [(redone, changed)] = sql.fetch(con, "warehouse/doubts/redone", **shape)
        if redone >= most and changed >= max(_MOST_CHANGED * redone, _FEWEST_CHANGED):
            yield Doubt(
                f"Most cases have several rows with a human decision, and in {changed:,} of those {redone:,} the "
                "decisions differ. Only one version of each counts. If several people judge a case, map `reviewer` "
                "and set `key: [case_id, reviewer]`.",
                _BRIEF,
                _ROLES,
            )


def _meaning(con: sql.Connection, settings: Settings, field: Field) -> str:
    """SQL under which two spellings of one class are equal."""
    stored = sql.quote_name(field.stored)
    if field.kind != "label" or not isinstance(field.column, LabelColumn):
        return stored
    vocabulary = Vocabulary(settings.class_names, field.column)
    codes = {own: vocabulary.meaning(own) for own in spellings(con, "live_decisions", stored)}
    return sql.macros("ingest/staging/expressions").look_up(
        stored, {own: str(code) for own, code in codes.items() if code is not None}, "null::integer"
    )
