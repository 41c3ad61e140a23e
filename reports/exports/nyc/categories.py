"""Matches the log's groups to the categories of New York City's rule. Nothing is imputed or guessed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from empath_audit.errors import SettingsError
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.reports.exports.nyc.questions import NycDeclarations
from empath_audit.settings.columns import LabelColumn
from empath_audit.text import fold

#: Each category, and its other spellings as `_words` leaves them.
SEXES = {"Male": ("m", "man", "men"), "Female": ("f", "woman", "women")}
RACES = {
    "Hispanic or Latino": ("hispanic", "latino", "latina", "latinx", "hispanic latina", "hispanic latinx"),
    "White": ("caucasian", "white caucasian"),
    "Black or African American": ("black", "african american"),
    "Native Hawaiian or Pacific Islander": (
        "native hawaiian other pacific islander",
        "native hawaiian",
        "pacific islander",
        "nhpi",
        "nhopi",
    ),
    "Asian": ("asian american",),
    "Native American or Alaska Native": (
        "american indian alaska native",
        "american indian alaskan native",
        "native american",
        "american indian",
        "alaska native",
        "aian",
    ),
    "Two or More Races": ("two more", "2 more races", "multiracial"),
}
CATEGORIES: Mapping[str, Mapping[str, tuple[str, ...]]] = {"sex": SEXES, "race": RACES}

_NOT_GIVEN = ("unknown", "declined", "decline to state", "prefer not to say", "not disclosed", "undisclosed")
_NAMES = {"sex": {"sex", "gender"}, "race": {"race", "ethnicity", "ethnic", "hispanic"}}


@dataclass(frozen=True)
class Matched:
    index: int  # of the attribute in the design
    name: str
    categories: Mapping[str, str]  # of each group, in the order of its codes; UNKNOWN where it has none


def match(design: Design, declared: NycDeclarations) -> dict[str, Matched]:
    """By "sex" and "race", for those of the two that the log has."""
    matched, problems = {}, []
    for key, column in (("sex", declared.sex), ("race", declared.race)):
        try:
            if (index := _attribute(design, key, column)) is not None:
                attribute = design.attributes[index]
                categories = _categories(key, column or LabelColumn(name=attribute.name), attribute.groups)
                matched[key] = Matched(index, attribute.name, categories)
        except SettingsError as error:
            problems.append(str(error))
    if problems or not matched:
        raise SettingsError(
            "\n".join(problems)
            or "nyc-ll144 compares people by sex and by race/ethnicity, and neither was found. List them under "
            "`groups` in the settings; if their names differ, give those as nyc.sex and nyc.race in the declarations."
        )
    return matched


def _attribute(design: Design, key: str, column: LabelColumn | None) -> int | None:
    names = [attribute.name for attribute in design.attributes]
    _refuse_probable(design, key, column)
    if column:
        found = [name for name in names if fold(name) == fold(column.name)]
        if not found:
            raise SettingsError(
                f"Declarations, nyc.{key}: '{column.name}' is not one of the settings' groups "
                f"({', '.join(names) or 'there are none'}). Name one of those, or add it there."
            )
    else:
        found = [name for name in names if _NAMES[key] & set(_words(name).split())]
    if len(found) > 1:
        combine = " The rule puts Hispanic or Latino before race, so combine separate columns in the source's `query`."
        raise SettingsError(
            f"Declarations, nyc.{key}: it could be {' or '.join(found)}. Name one.{combine * (key == 'race')}"
        )
    return names.index(found[0]) if found else None


def _refuse_probable(design: Design, key: str, column: LabelColumn | None) -> None:
    """An attribute with a group for each row is preferred, so that a log may have both."""

    def is_meant(name: str) -> bool:
        return fold(name) == fold(column.name) if column else bool(_NAMES[key] & set(_words(name).split()))

    probable = [own.name for own in design.probable if is_meant(own.name)]
    if probable and not any(is_meant(own.name) for own in design.attributes):
        raise SettingsError(
            f"groups.{probable[0]}: nyc-ll144 cannot use groups known by probability. A bias audit must count people "
            "by their reported categories, not by imputed or inferred ones. Map a column of reported categories, "
            "where a blank counts as unknown."
        )


def _categories(key: str, column: LabelColumn, groups: tuple[str, ...]) -> dict[str, str]:
    usual = {word: name for name, others in CATEGORIES[key].items() for word in (_words(name), *others)}
    usual |= dict.fromkeys(_NOT_GIVEN, UNKNOWN)
    offered = "; ".join(CATEGORIES[key])
    if wrong := [name for name in column.values.values() if _words(name) not in usual]:
        raise SettingsError(f"Declarations, nyc.{key}.values: the rule has no '{wrong[0]}'. Use one of: {offered}.")
    declared = {fold(group): usual[_words(name)] for group, name in column.values.items()}
    declared |= dict.fromkeys(map(fold, column.missing), UNKNOWN)
    found = {group: declared.get(fold(group)) or usual.get(_words(group), "") for group in groups}
    if strange := [f"'{group}'" for group, category in found.items() if not category]:
        raise SettingsError(
            f"Declarations, nyc.{key}: no category of the rule matches {', '.join(strange[:10])}"
            f"{' and more' * (len(strange) > 10)} in '{column.name}'. Under `nyc:`, write "
            f"`{key}: {{name: {column.name}, values: {{{strange[0]}: CATEGORY}}}}` with one of: {offered}. "
            f"To count a group as unknown, write `missing: [{strange[0]}]` in place of `values`."
        )
    return found


def _words(text: str) -> str:
    """Without punctuation, "or", and the "not Hispanic or Latino" that forms add to each race."""
    words = " ".join(word for word in re.findall(r"[^\W_]+", fold(text)) if word != "or")
    return re.sub(r"\b(not|non) hispanic( latino)?\b", "", words).strip()
