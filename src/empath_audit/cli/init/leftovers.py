"""What the columns without a role might be: candidates for the open roles, features, counts and weights."""

from collections.abc import Iterable

import polars as pl

from empath_audit.cli.init import words as w
from empath_audit.cli.init.deciders import AGREES, may_be_score, may_decide, side
from empath_audit.cli.init.funnel import stages
from empath_audit.cli.init.judges import may_sway
from empath_audit.cli.init.offers import challengers, reasons
from empath_audit.cli.init.profiles import Profile, agreement, identifies, separation
from empath_audit.cli.init.proposal import ProposedSettings, Test
from empath_audit.cli.init.roles import may_be_id
from empath_audit.ingest.staging.spellings import MAX_GROUPS

_MOST_FEATURES = 12
_BANDS = 20
_GIVES_AWAY = 0.7  # the share of the errors in guessing a decision that knowing a column removes
_RESTATES = 0.95  # correlation
_BY_CHANCE = 1e-6
_WHAT = w.DECISION | w.ANSWER | w.PREDICTED
_LETTER = {"d"}  # what papers call the decision
_TRUE = w.TRUTH | w.OUTCOME | w.EVENTS


def candidates(found: ProposedSettings, role: str) -> list[Profile]:
    """The free columns whose values could serve, with the likelier names first."""
    counted = {*multipliers(found), *reasons(found), *stages(found)}
    free = [column for column in found.free if column not in counted]

    def ranked(fits: Test, *hints: Test) -> list[Profile]:
        return list(dict.fromkeys(column for hint in hints for column in free if fits(column) and hint(column)))

    def decision(column: Profile) -> bool:
        return (bool(column.labels) or column.graded) and not column.counts_rows and not column.has(w.ID)

    def is_a_score(column: Profile) -> bool:
        in_classes = (found.deciders or "score" in found.roles) and not found.ratings
        return bool(in_classes) and column.graded and (not column.labels or column.has(w.SCORE))

    def follows_a_decision(column: Profile) -> bool:
        return any(abs(agreement(column, other)) >= AGREES for other in found.deciders)

    def unnamed(column: Profile) -> bool:
        """Offered only while nobody's decision is known."""
        return not found.roles.keys() & {"human", "model", "score"} and may_decide(column)

    match role:
        case "human" | "model":
            return ranked(
                lambda c: decision(c) and not c.has(w.ANY_PROTECTED) and not is_a_score(c),
                lambda c: may_decide(c) and side(c) == role,
                lambda c: (
                    may_decide(c) and not side(c) and c.means(_WHAT | _LETTER, w.FINAL | {"sum", "summed", "total"})
                ),
                lambda c: may_decide(c) and not side(c) and (c.has(_WHAT | w.PERSON_OR_MODEL) or c.verdicts),
                lambda c: not side(c) and may_decide(c) and follows_a_decision(c),
                lambda c: unnamed(c) and not side(c) and len(c.labels) == 2,
                lambda c: unnamed(c) and not side(c),
            )
        case "outcome":
            return ranked(
                lambda c: decision(c) and (c.graded if found.ratings else c.labels) and not side(c),
                lambda c: c.has(_TRUE) and may_decide(c),
                lambda c: c.has(w.MAYBE_OUTCOME) and may_decide(c),
                lambda c: may_decide(c) and follows_a_decision(c),
            )
        case "score":
            names = w.SCORE | w.CONFIDENCE | w.PREDICTED | {"risk"}
            return ranked(
                may_be_score,
                lambda c: side(c) == "model",
                lambda c: c.has(names) and not side(c),
                lambda c: c.within(0, 1) and any(separation(c, other) >= AGREES for other in found.deciders),
            )
        case "human_score" | "human_initial_score":
            return ranked(may_be_score, lambda c: c.has(w.PEOPLE) and c.has(w.SCORE | w.CONFIDENCE))
        case "human_initial":
            return ranked(
                may_decide,
                lambda c: c.has(w.INITIAL | {"before", "pre"}) and (c.has(_WHAT | w.PEOPLE) or not c.has({"first"})),
            )
        case "case_id":
            return ranked(
                lambda c: may_be_id(c) and not c.has(w.JOBS),
                lambda c: w.ID.intersection(c.words[-1:]) or c.means(w.CASES | w.SUBJECTS),
                lambda c: identifies(c) and (c.numbers is None or c.counts_rows),
            )
        case "reviewer":
            who = w.JOBS | w.PERSON_OR_MODEL | w.PERSON_OR_SUBJECT | {"by"}
            return ranked(
                lambda c: 1 < c.distinct < c.filled and not c.is_time, lambda c: c.has(who) and not c.has(_WHAT)
            )
        case "decided_at":
            return ranked(lambda c: c.is_time and c.complete, lambda c: not c.has({"birth", "dob"}))
        case "updated_at":
            return ranked(lambda c: c.is_time, lambda c: c.has(w.UPDATED | {"saved", "changed"}))
        case "advice_shown":
            shown = {"shown", "displayed", "visible", "assisted", "treatment", "treated", "arm", "z"}
            return ranked(lambda c: len(c.labels) == 2, lambda c: c.has(shown))
        case "response_seconds":
            return ranked(
                lambda c: c.graded and side(c) != "model",
                lambda c: (
                    c.has({"second", "sec"})
                    or c.means({"time", "duration"}, {"response", "review", "handling", "lead"})
                ),
            )
        case "confidence":
            return ranked(lambda c: c.graded and side(c) != "model", lambda c: c.has(w.CONFIDENCE))
    others = w.PEOPLE | w.MODEL | w.CHANCE | _WHAT | _TRUE | w.ID
    return ranked(
        lambda c: not c.has(others) and not c.counts_rows and (c.labels or c.graded),
        lambda c: c.has(w.ANY_PROTECTED),
        lambda c: c.labels and c.numbers is None and not c.has(w.NO_FEATURE),
    )


def multipliers(found: ProposedSettings) -> dict[Profile, str]:
    """The columns that look like a count of cases or a sampling weight, each with which."""
    of_bodies = any(column.has({"height", "bmi", "patient"}) for column in found.columns)
    kinds = {}
    for column in found.free:
        if column.numbers is None or column.span[0] < 0 or column.distinct < 2 or column.yes_no:
            continue
        if column.means(w.COUNTS, w.CASES | w.SUBJECTS | {"row", "decision"}) or column.name.lower() in w.TALLIES:
            if column.whole and "case_id" not in found.roles and not (column.counts_rows and column.graded):
                kinds[column] = "count"
        elif column.means(w.WEIGHTS, w.SAMPLING) and (column.has(w.SAMPLING) or not of_bodies):
            kinds[column] = "sampling weight"
    return kinds


def features(found: ProposedSettings) -> tuple[list[Profile], list[Profile]]:
    """Those to offer, and those that may follow from a decision or the outcome."""
    likely = [
        column
        for role in ("human", "model", "outcome")
        if role not in found.roles
        for column in candidates(found, role)[:3]
        if column.has(_WHAT | _TRUE | w.MAYBE_OUTCOME | _LETTER)
    ]
    if not (answers := [*found.deciders, *likely]):  # any column may be the decision
        return [], []
    targets = [column.cells for column in answers if column.labels]
    targets += [(a.cells == b.cells).cast(pl.String) for at, a in enumerate(answers[:4]) for b in answers[:at]]
    rated = [column for column in (*answers, *filter(None, [found.roles.get("score")])) if column.graded]

    funnel = stages(found)

    def follows(column: Profile) -> bool:
        if column.has(w.AFTERWARDS | w.DECISION | w.PREDICTED | _TRUE) and not column.has(w.EARLIER):
            return True
        if column in likely or column in funnel or (column.has(w.RATING) and not column.has(w.INPUT_SCORES)):
            return True
        restates = (
            _gives_away(other, column.cells) if column.labels else abs(agreement(column, other)) >= _RESTATES
            for other in rated
        )
        return any(restates) or any(_gives_away(column, target) for target in targets)

    others = {*multipliers(found), *candidates(found, "advice_shown"), *reasons(found), *challengers(found)}
    offered = [column for column in may_sway(found) if column not in others][:_MOST_FEATURES]
    others.update(offered)
    derived: list[Profile] = []
    for column in found.free:
        if len(offered) < _MOST_FEATURES and column not in others and _describes_case(column):
            (derived if follows(column) else offered).append(column)
    return offered, derived


def _describes_case(column: Profile) -> bool:
    if column.distinct < 2 or column.is_time or column.counts_rows:
        return False
    usable = column.numbers is not None or column.distinct <= min(MAX_GROUPS, column.filled / 2)
    return usable and not column.has(
        w.NO_FEATURE | w.REASONS | w.JOBS | w.ANY_PROTECTED | w.PERSON_OR_MODEL | w.CORE_MODEL | {"human"}
    )


def _gives_away(column: Profile, target: pl.Series) -> bool:
    """Whether it all but settles the target, or is filled or flagged only for one of the target's values."""
    cells = column.cells
    if column.numbers is not None and column.distinct > _BANDS:
        cells = column.numbers.rank("min") * _BANDS // (column.filled + 1)
    rows = pl.DataFrame({"cell": cells, "target": target}).drop_nulls("target")
    if rows["target"].n_unique() < 2 or rows.height < 5 * rows["cell"].n_unique():
        return False
    blind = _errors(rows.group_by("target").len()["len"])
    counts = rows.group_by("cell", "target").len().group_by("cell").agg("len")
    if sum(map(_errors, counts["len"])) <= (1 - _GIVES_AWAY) * blind:
        return True
    flagged = rows.filter(pl.col("cell") == "1" if column.yes_no else pl.col("cell").is_not_null())["target"]
    if flagged.n_unique() != 1:
        return False
    return bool(((rows["target"] == flagged[0]).sum() / rows.height) ** len(flagged) < _BY_CHANCE)


def _errors(counts: Iterable[int]) -> int:
    """Those of always guessing the commonest value."""
    return sum(sorted(counts)[:-1])
