"""Proposes a role only where a column's name and its values both point to it, and no other column's do."""

from empath_audit.cli.init import words as w
from empath_audit.cli.init.deciders import is_borne_out, may_decide, side, take_deciders
from empath_audit.cli.init.judges import take_judge
from empath_audit.cli.init.profiles import Profile, identifies, share, varies_within
from empath_audit.cli.init.proposal import ProposedSettings
from empath_audit.ingest.staging.spellings import MAX_GROUPS
from empath_audit.metrics.caveats import INCONSISTENT_SHARE

_MOST_GROUPS = 4  # every pair of them is audited too
_OLDEST = 120
_FEWEST_IDS = 20


def propose(columns: list[Profile]) -> ProposedSettings:
    found = ProposedSettings(columns)
    _take_times(found)
    _take_groups(found)
    found.take("model_version", lambda c: c.means({"version"}, w.MODEL | w.ID) and c.has(w.MODEL))
    if any(c.graded and c.has(w.RATING) for c in columns):
        found.take("construct", lambda c: c.means(w.CONSTRUCT, {"name"}) and c.labels and c.numbers is None)
    _take_reviewer(found)
    _take_case(found)
    take_deciders(found)
    take_judge(found)
    if not found.ratings or found.constructs or "case_id" not in found.roles:
        found.roles.pop("construct", None)
    if "case_id" not in found.roles:
        found.roles.pop("updated_at", None)
    if found.raters:
        found.roles.pop("reviewer", None)
        found.cases_repeat = False
    return found


def _take_times(found: ProposedSettings) -> None:
    times = [column for column in found.columns if column.is_time]
    found.take("updated_at", lambda c: c.means(w.UPDATED, w.WHEN | {"last"}), among=times)
    others = [column for column in times if column in found.free and not column.has({"birth", "dob"})]
    found.take(
        "decided_at",
        lambda c: c.means({"decided", "decision"}, w.WHEN | w.PEOPLE | w.FINAL),
        lambda c: c.has(w.DECIDING) and not c.has(w.ABOUT - w.WHEN | {"next", "due"}),
        lambda c: len(others) == 1 and c.means(w.WHEN - w.PARTITIONS | {"created", "logged"}),
        among=[column for column in others if column.complete],
    )


def _take_groups(found: ProposedSettings) -> None:
    for kind, names in w.PROTECTED.items():
        if len(found.groups) < _MOST_GROUPS and (column := _group(found, kind, names)):
            found.groups[kind] = column


def _group(found: ProposedSettings, kind: str, names: w.Words) -> Profile | None:
    def fits(column: Profile) -> bool:
        if column.has(w.RACES | w.SEXES):
            return column.yes_no
        if column.graded:
            return column.within(0, _OLDEST) if kind == "age" else column.whole and bool(column.labels)
        return len(column.spellings) > 1 and column.distinct <= min(MAX_GROUPS, column.filled / 2)

    known = w.SUBJECTS | {"person", "is"} | (w.PROTECTED["ethnicity"] if kind == "race" else frozenset())
    return found.find(
        lambda c: c.means(names, known) and fits(c),
        lambda c: c.means(names, known | w.GROUPING) and fits(c),
        lambda c: kind == "sex" and len(w.SEXES & set(c.labels)) > 1 and not c.has(w.NOT_THEIR_OWN | w.ANY_PROTECTED),
    )


def may_be_id(column: Profile) -> bool:
    if column.is_time or column.distinct < 3 or (column.numbers is not None and not column.whole):
        return False
    return column.complete and share(column.cells.str.contains(r"\s|@")) < 0.5


def _is_named_id(column: Profile) -> bool:
    named = column.words[-1:] and (column.words[-1] in w.ID or column.means(w.CASES | w.SUBJECTS))
    return bool(named) and may_be_id(column) and not column.has(w.ROWS | w.JOBS | w.MODEL | {"phone", "zip", "postal"})


def _take_reviewer(found: ProposedSettings) -> None:
    ids = [column for column in found.free if _is_named_id(column) and not identifies(column)]
    jobs = {word for column in found.columns for word in column.words if word in w.JOBS | {"committee", "panel"}}
    naming = w.ID | {"name", "email", "username", "login"}

    def holds_people(column: Profile) -> bool:
        """And not their decisions, which a column called `doctor` may hold just as well."""
        if column.has(naming):
            return True
        if column.yes_no or (may_decide(column) and is_borne_out(column, found)):
            return False
        if any(identifies(case, column) and case.distinct <= case.filled / 2 for case in ids):
            return True
        decides = any(c.has(set(column.words)) and c.has(w.DECISION | w.ANSWER) for c in found.columns)
        return column.numbers is None and (decides or share(column.cells.str.contains(r"\d$|@")) > 0.9)

    found.take(
        "reviewer",
        lambda c: (
            c.words[-1:] == ("by",)
            and c.means({"by"}, w.DECIDING | w.DECISION | w.PEOPLE)
            and not c.verdicts
            and not w.MODEL.intersection(c.labels)
        ),
        lambda c: c.means(w.REVIEWERS, naming | w.JUDGEMENTS) and holds_people(c),
        lambda c: len(jobs) == 1 and c.means(w.JOBS, naming | {"loan", "credit", "hiring", "case"}) and holds_people(c),
        among=[
            c for c in found.free if not c.is_time and c.distinct <= c.filled / 2 and not any(map(str.isdigit, c.words))
        ],
    )


def _take_case(found: ProposedSettings) -> None:
    ids = [column for column in found.free if _is_named_id(column)]
    reviewer = found.roles.get("reviewer")
    parts = list(filter(None, [found.roles.get("construct")]))
    # What the model said, and what came of it, is the same in all rows of a case.
    said = [c for c in found.free if (side(c) == "model" or c.has(w.TRUTH | w.OUTCOME)) and may_decide(c)]

    def consistent(column: Profile) -> bool:
        return all(varies_within(other, column, *parts) <= INCONSISTENT_SHARE for other in said)

    def names_case(column: Profile) -> bool:
        return column.means(w.CASES, w.ID)

    def may_name_case(column: Profile) -> bool:
        """Whatever it is called, each of its many codes comes before several reviewers."""
        coded = may_be_id(column) and column.numbers is None and _FEWEST_IDS <= column.distinct <= column.filled / 2
        return coded and reviewer is not None and identifies(column, reviewer)

    unique = [column for column in ids if identifies(column, *parts)]
    repeated = [column for column in ids if column not in unique]
    judged = [c for c in repeated if reviewer and identifies(c, reviewer, *parts) and not any(map(names_case, unique))]
    found.take("case_id", lambda c: (said or names_case(c) or len(ids) == 1) and consistent(c), among=judged)
    if "case_id" in found.roles:
        found.cases_repeat = True
        return
    if repeated and not any(map(names_case, unique)):  # the unique one may just number the judgements
        rivals = [c for c in repeated if names_case(c) or c in judged]
        unique = [column for column in unique if not (rivals or column.counts_rows)]
    found.take(
        "case_id",
        names_case,
        lambda c: c.means({"id", "uuid", "guid"}),
        lambda c: c.means(w.SUBJECTS | {"decision", "record"}, w.ID),
        lambda c: c.words[-1] == "id" and c.distinct >= _FEWEST_IDS and not any(map(may_name_case, found.free)),
        among=unique,
    )
    if updated := found.roles.get("updated_at"):
        found.take(
            "case_id",
            lambda c: names_case(c) and identifies(c, updated) and not judged and c.distinct > c.filled / 2,
            among=repeated,
        )
    if "case_id" not in found.roles:
        named = (c for c in repeated if names_case(c) or c.means({"id"}))
        found.doubted_id = next((column for column in named if not consistent(column)), None)
