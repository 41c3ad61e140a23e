"""Proposes roles from the columns' names and values. It never proposes a direction or a threshold."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging.spellings import MAX_GROUPS, spellings
from empath_audit.ingest.values import number_sql, text_sql
from empath_audit.metrics.caveats import INCONSISTENT_SHARE
from empath_audit.text import MISSING_WORDS, fold, tidy

_SAMPLE_ROWS = 200_000
_MOST_CLASSES = 8
_FEWEST_IDS = 200
_STRAY_SHARE = 0.002
_PEOPLE = (
    "human|manual|reviewer|underwriter|judge|officer|agent|analyst|doctor|clinician|rater|expert|recruiter|assessor"
)
_MODEL = "model|ai|ml|algorithm|algo|auto|automated|system|machine"
_PROTECTED = "sex|gender|race|ethnicity|ethnic|age|disability|disabled|religion|nationality|citizenship|region|marital"

#: Ids, free text, times, behaviour, and what follows from a decision.
_NO_FEATURE = (
    "id|no|number|name|email|phone|address|postcode|zip|birth|dob|text|notes?|comments?|reason|rationale|message|date"
    f"|time|at|ms|seconds|consent|conf|confidence|decision|outcome|result|correct|{_PEOPLE}|{_MODEL}"
)
_MOST_FEATURES = 12
#: The first needs its values checked, and the others a legal basis.
_OFFERED = ("advice_shown", "response_seconds", "confidence")


@dataclass(frozen=True)
class Profile:
    name: str
    distinct: int
    labels: tuple[str, ...]  # empty unless it has few values; stray ones are left out, for the gate to name
    span: tuple[float, float] | None  # if it holds numbers

    def named(self, pattern: str) -> bool:
        words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)).lower().strip()
        return re.search(rf"\b(?:{pattern})\b", words) is not None


@dataclass(frozen=True)
class ProposedRoles:
    roles: dict[str, Profile]
    groups: list[Profile]
    offered: dict[str, Profile]  # roles that are left as comments, for the user to switch on
    features: list[str]  # likewise
    unused: list[str]
    repeats: bool  # the proposed case id occurs more than once
    contradicts: bool  # and rows that share it differ in the model's decision or the outcome


def _decision(column: Profile) -> bool:
    return bool(column.labels) and not column.named("id|version|score|conf|confidence|name|code")


def _measure(column: Profile) -> bool:
    return column.span is not None and column.distinct > 2


#: For each role, tests from the surest to the least sure. A column takes one role, so the narrow roles come first.
_TESTS: dict[str, list[Callable[[Profile], bool]]] = {
    "updated_at": [lambda c: c.named("updated|modified") and not c.named("by")],
    "model_version": [lambda c: c.named("version") and c.named(_MODEL)],
    "advice_shown": [lambda c: len(c.labels) == 2 and c.named("shown|displayed|visible")],
    "response_seconds": [lambda c: _measure(c) and c.named("seconds|secs|(?:response|review|handling) time$")],
    "outcome": [
        lambda c: _decision(c) and c.named("outcome|truth|y true|actual|gold|label|target"),
        lambda c: _decision(c) and c.named("result|repaid|defaulted|observed") and not c.named(f"{_MODEL}|{_PEOPLE}"),
    ],
    "human_initial": [lambda c: _decision(c) and c.named("initial|first") and c.named(f"decision|call|{_PEOPLE}")],
    "model": [
        lambda c: _decision(c) and c.named(_MODEL),
        lambda c: _decision(c) and c.named("pred|predicted|prediction|recommendation|recommended"),
    ],
    "human": [
        lambda c: _decision(c) and c.named("human|manual"),
        lambda c: _decision(c) and c.named(f"{_PEOPLE}|final") and c.named("decision|call|verdict|answer"),
        lambda c: _decision(c) and c.named("decision|verdict"),
    ],
    "score": [
        lambda c: (
            _measure(c)
            and c.named(_MODEL)
            and c.named("score|prob|probability|p|conf|confidence")
            and not c.named("human")
        ),
        lambda c: _measure(c) and c.named("score|prob|proba|probability|p") and not c.named(f"{_PEOPLE}|credit|true"),
    ],
    "confidence": [lambda c: c.span is not None and c.named("conf|confidence|certainty") and not c.named(_MODEL)],
    "reviewer": [lambda c: c.named(f"^(?:{_PEOPLE}|participant|worker|operator)(?: id| name| code)?$|decided by")],
    "case_id": [
        lambda c: c.named("(?:case|application|claim|request|ticket|decision|record) (?:id|no|number)$|^case$"),
        lambda c: c.named("^id$|^uuid$|^ref(?:erence)?$"),
        lambda c: c.named("id$") and c.distinct > _FEWEST_IDS,
    ],
    "decided_at": [
        lambda c: c.named("decided|decision date|decision time|reviewed at"),
        lambda c: c.named("date|timestamp|created|datetime") and not c.named("birth|dob"),
    ],
}


def propose(con: sql.Connection, table: SourceTable, label: str) -> ProposedRoles:
    con.execute(f"create temp table sample as from {sql.quote_name(table.name)} limit {_SAMPLE_ROWS}")
    free = [_profile(con, name, type_, label) for name, type_ in table.columns.items()]
    roles = {}
    for role, tests in _TESTS.items():
        if chosen := next((column for test in tests for column in free if test(column)), None):
            roles[role] = chosen
            free.remove(chosen)
    groups = [c for c in free if c.named(_PROTECTED) and (c.distinct <= MAX_GROUPS or c.span)][:4]
    repeats = contradicts = False
    if case := roles.get("case_id"):
        name = sql.quote_name(case.name)
        [(repeats,)] = con.sql(f"select count({name}) > count(distinct {name}) from sample").fetchall()
        said = [sql.quote_name(roles[role].name) for role in ("model", "score", "outcome") if role in roles]
        differ = " or ".join(f"min({column}) <> max({column})" for column in said) or "false"
        [(share,)] = con.sql(
            f"select avg(coalesce(differ, false)::int) from (select {differ} as differ from sample group by {name})"
        ).fetchall()
        contradicts = (share or 0) > INCONSISTENT_SHARE
    offered = {role: roles.pop(role) for role in _OFFERED if role in roles}
    rest = [column for column in free if column not in groups]
    features = [
        c.name for c in rest if c.distinct > 1 and (c.span or c.distinct <= MAX_GROUPS) and not c.named(_NO_FEATURE)
    ]
    unused = [column.name for column in (*offered.values(), *rest)]
    return ProposedRoles(roles, groups, offered, features[:_MOST_FEATURES], unused, repeats, contradicts)


def _profile(con: sql.Connection, name: str, type_: str, label: str) -> Profile:
    found = spellings(con, "sample", text_sql(name, type_))
    labels = {fold(spelling): tidy(spelling) for spelling in reversed(found) if fold(spelling) not in MISSING_WORDS}
    common = {fold(spelling) for spelling, n in found.items() if n >= _STRAY_SHARE * sum(found.values())}
    few = tuple(labels[key] for key in sorted(labels) if key in common) if len(labels) <= _MOST_CLASSES else ()
    try:
        number = number_sql(con, "sample", name, type_, label=label, decimal=None)
    except DataError:  # an ambiguous decimal mark is the audit's to ask about
        return Profile(name, len(labels), few, None)
    [(low, high, bad)] = con.sql(
        f"select quantile_disc({number.value}, {_STRAY_SHARE}), quantile_disc({number.value}, {1 - _STRAY_SHARE}), "
        f"avg(({number.unreadable})::int) from sample"
    ).fetchall()
    return Profile(name, len(labels), few, (low, high) if low is not None and bad < 0.05 else None)
