"""Reads each feature as numbers or categories. A whole window settles which, so that batching cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.fields import feature_field
from empath_audit.ingest.staging.spellings import name_groups, spellings
from empath_audit.ingest.values import number_sql, text_sql
from empath_audit.ingest.values.cells import absent_sql
from empath_audit.settings.columns import LabelColumn
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.features import FeatureColumn
from empath_audit.text import MISSING_WORDS, fold

_MOST_CATEGORIES = 200
_TOO_MANY = (
    f"it has over {_MOST_CATEGORIES} different values that are not read as numbers, as an id, a date or free text has"
)
_MOSTLY = 0.8
_FEWEST_IDS = 200


@dataclass(frozen=True)
class Feature:
    name: str
    value: str | None = None  # over the current decisions: the number, or a category's spelling; None if left out
    categories: tuple[str, ...] = ()
    codes: dict[str, int] | None = None  # by spelling, an index into `categories`
    note: str = ""


def read_features(
    con: sql.Connection, settings: Settings, columns: Sequence[FeatureColumn], noun: str = "feature"
) -> tuple[Feature, ...]:
    return tuple(_read(con, settings, column, noun) for column in columns)


def _read(con: sql.Connection, settings: Settings, column: FeatureColumn, noun: str) -> Feature:
    text, number = feature_field(column).types
    sql.execute(con, "warehouse/window/feature", text=text, number=number)
    present, like_numbers, texts = sql.select(
        con, "warehouse/window/feature_census", absent=absent_sql("cell", column.missing)
    ).row(0)
    if not present:
        return _left_out(column, noun, "it has no values")
    if column.kind == "number" or (column.kind is None and like_numbers >= _MOSTLY * present):
        try:
            if feature := _as_numbers(con, settings, column, noun, has_text=bool(texts)):
                return feature
        except DataError:
            return _left_out(column, noun, "a number like 1,234 could be read in two ways. Set the source's `decimal`")
    spelling = sql.macros("warehouse/window/macros").spelling([sql.quote_name(text), text_sql(number, "DOUBLE")])
    # "None" and "NA" can be real categories; the other usual words for a missing value cannot.
    labels = LabelColumn(name=column.name, missing=(*column.missing, *sorted(MISSING_WORDS - {"none", "na"})))
    try:
        named = name_groups(spellings(con, "current_decisions", spelling), labels, "features")
    except SettingsError:
        return _left_out(column, noun, _TOO_MANY)
    categories = tuple(sorted(set(named.values()), key=fold))
    if len(categories) > _MOST_CATEGORIES:
        return _left_out(column, noun, _TOO_MANY)
    return Feature(column.name, spelling, categories, {own: categories.index(name) for own, name in named.items()})


def _as_numbers(
    con: sql.Connection, settings: Settings, column: FeatureColumn, noun: str, *, has_text: bool
) -> Feature | None:
    """None if too few values turn out to be numbers."""
    text, number = feature_field(column).types
    decimal, missing = settings.sources.decisions.decimal, column.missing
    typed = number_sql(con, "_feature", number, "DOUBLE", label="", decimal=decimal, missing=missing)
    value, unreadable = typed.value, "false"
    if has_text:
        written = number_sql(con, "_feature", text, "VARCHAR", label="", decimal=decimal, missing=missing)
        value, unreadable = (
            sql.macros("warehouse/window/macros").first_known([value, written.value]),
            written.unreadable,
        )
    good, bad, whole, span = sql.select(
        con, "warehouse/window/feature_numbers", value=value, unreadable=unreadable
    ).row(0)
    if column.kind is None and good < _MOSTLY * (good + bad):
        return None
    if column.kind is None and whole and _FEWEST_IDS <= span <= 2 * good and _numbers_cases(con, settings, value):
        return _left_out(
            column, noun, "it numbers the cases, as an id does. If it is a measure, give it `kind: number`"
        )
    note = f"In the {noun} “{column.name}”, values that are not numbers count as missing: {bad:,} of {good + bad:,}."
    return Feature(column.name, value, note=note if bad else "")


def _numbers_cases(con: sql.Connection, settings: Settings, value: str) -> bool:
    return bool(sql.fetch(con, "warehouse/window/feature_is_id", value=value, cases_repeat=settings.cases_repeat)[0][0])


def _left_out(column: FeatureColumn, noun: str, why: str) -> Feature:
    return Feature(column.name, note=f"The {noun} “{column.name}” is left out: {why}.")
