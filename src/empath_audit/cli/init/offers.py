"""Columns that may be the unit, the reason for an override, or a challenger. None is applied until someone says so."""

from collections.abc import Iterator

from empath_audit.cli.init import words as w
from empath_audit.cli.init.deciders import AGREES, is_shadow, may_be_score, side
from empath_audit.cli.init.lines import decide, scalar
from empath_audit.cli.init.profiles import Profile, agreement, separation, share
from empath_audit.cli.init.proposal import ProposedSettings
from empath_audit.settings.sections.challengers import MAX_CHALLENGER_NAME, MAX_CHALLENGERS
from empath_audit.settings.sections.overrides import MAX_UNITS

_ROLES = {
    "unit": "where the decision was made, to compare overrides between places",
    "override_reason": "why a person departed from the model, if it is chosen from a list",
}
_MOSTLY = 0.9


def units(found: ProposedSettings) -> list[Profile]:
    return [
        column
        for column in found.free
        if column.means(w.UNITS, w.ID | w.DECIDING | w.PEOPLE | {"name", "loan", "business", "processing"})
        and 1 < column.distinct <= min(MAX_UNITS, column.filled / 2)
        and (column.numbers is None or column.whole)
    ]


def reasons(found: ProposedSettings) -> list[Profile]:
    """Named for an override, or named as a reason and filled only where a person differs from the model."""
    human, model = found.roles.get("human"), found.roles.get("model")

    def fits(column: Profile) -> bool:
        if column.yes_no or column.is_time or not column.has(w.REASONS | {"code", "type", "category"}):
            return False
        if column.has(w.OVERRIDES):
            return True
        if not (human and model and column.has(w.REASONS)) or column.complete:
            return False
        return share((human.cells != model.cells).filter(column.cells.is_not_null())) >= _MOSTLY

    return list(filter(fits, found.free))


def challengers(found: ProposedSettings) -> list[Profile]:
    """Named as another model's score or decision, and going with what the model or people decided."""
    decided = [found.roles[role] for role in ("model", "human") if role in found.roles]
    score, has_model = found.roles.get("score"), found.roles.keys() & {"model", "score"}

    def fits(column: Profile) -> bool:
        shadow = is_shadow(column, found)
        if column.has(w.PEOPLE | w.INPUT_SCORES | w.TRUTH | w.ANY_PROTECTED) or not (shadow or has_model):
            return False
        numbered = any(map(str.isdigit, column.words)) or column.has(w.NEWER)
        if column.graded:
            named = side(column) == "model" or (numbered and column.means(w.SCORE, w.NEWER | w.SCORE_KINDS | w.EVENTS))
            follows = any(separation(column, own) >= AGREES for own in decided if len(own.labels) == 2)
            follows |= score is not None and abs(agreement(column, score)) >= AGREES
            scored = may_be_score(column) and not column.has(w.ABOUT - w.CHANCE) and not column.has(w.CONFIDENCE)
            return scored and follows and (shadow or (named and (numbered or score is not None)))
        named = side(column) == "model" or (numbered and column.means(w.DECISION, w.NEWER))
        follows = any(agreement(column, own) >= AGREES for own in decided)
        return len(column.labels) > 1 and not column.has(w.ABOUT) and (shadow or (named and follows))

    return [] if found.ratings else list(filter(fits, found.free))[:MAX_CHALLENGERS]


def override_lines(found: ProposedSettings) -> Iterator[str]:
    if found.ratings:
        return
    for (role, meaning), columns in zip(_ROLES.items(), (units(found), reasons(found)), strict=True):
        if len(columns) == 1:
            yield decide(f"  # {role}: {scalar(columns[0].name)}", meaning)
        elif columns:
            yield decide(f"  # {role}: COLUMN", meaning, [column.name for column in columns])


def challenger_lines(found: ProposedSettings) -> Iterator[str]:
    if columns := challengers(found):
        yield decide("# challengers:", "other models that scored the same cases (docs/how-to/proposals.md)")
    for column in columns:
        name, own = scalar(column.name[:MAX_CHALLENGER_NAME]), scalar(column.name)
        missing = f", missing: [{', '.join(map(scalar, column.missing))}]" if column.missing else ""
        if column.graded:
            text = f"{{score: {own}, at_least: NUMBER{missing}}}"
            yield decide(f"  # {name}: {text}", "its cut; a high score must mean the positive class")
        else:
            yield decide(f"  # {name}: {{decision: {own}{missing}}}", "add `values` if its labels are not the classes")
