"""Sets staged rows aside. Each check reads the view `_rows` and adds to the table `_set_aside_rows`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from empath_audit import sql
from empath_audit.errors import DataError, EmpathError
from empath_audit.expectations import custom, gate
from empath_audit.expectations.results import RuleResult
from empath_audit.ingest.fields import CHALLENGER, Field, SourceKind
from empath_audit.ingest.scales import off_scale
from empath_audit.settings.columns import NumberColumn, ScoreColumn
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import Layout
from empath_audit.sql import quote_name, quote_text

Meanings = Mapping[str, Mapping[str, str]]

_SQL = sql.macros("ingest/staging/expressions")
CONFLICT = "rows with the same key have different values"


def row_gate(kind: SourceKind, fields: Sequence[Field], settings: Settings) -> gate.RowGate:
    keys = _screen_keys(fields, {}, settings.class_names, settings.layout)
    shared = [role for role in ("human", "stage") if role not in _labels(fields)]
    return gate.RowGate(kind, list(keys), settings.class_names, _ranges(fields), shared)


def apply_gate(
    con: sql.Connection,
    rules: gate.RowGate,
    fields: Sequence[Field],
    meanings: Meanings,
    layout: Layout | None,
    file: str | None = None,
) -> dict[int, dict[str, RuleResult]]:
    """Quarantine the rows that fail a built-in rule, and return each rule's result by file and column.

    `file` is SQL for the number of a row's file, where several share `_rows`. A lone one is number 0.
    """
    keys = _screen_keys(fields, meanings, rules.classes, layout) | ({"_member": file} if file else {})
    sql.execute(con, "ingest/staging/screen", keys=keys, ranged=list(rules.ranges))
    screen = con.table("_screen").pl()
    kinds = screen.with_columns(pl.col(role).replace(dict(meanings.get(role, {}))) for role in _labels(fields))
    failing, results = rules.failing_kinds(kinds), {}
    reasons: dict[int, str] = {}
    for (member,), own in (kinds.partition_by("_member", as_dict=True) if file else {(0,): kinds}).items():
        found, results[member] = rules.judge(own, failing)
        reasons |= found
    if reasons:
        con.register("_reasons", pl.DataFrame({"kind": list(reasons), "reason": list(reasons.values())}))
        sql.execute(con, "ingest/staging/failures", keys=keys)
    return results


def unseen(fields: Sequence[Field], absent: Sequence[Field]) -> set[str]:
    """The columns of the screen that a file has nothing for."""
    seen = {field.role for field in fields if field not in absent}
    rated = any(field.kind == "rating" for field in fields if field not in absent)
    return ({field.role for field in absent} - seen) | (set() if rated else {"off_scale"})


def _humans(fields: Sequence[Field]) -> list[str]:
    return [field.stored for field in fields if field.kind == "label" and field.role == "human"]


def _labels(fields: Sequence[Field]) -> list[str]:
    """Those that have their role to themselves."""
    shared = ("stage", "human") if len(_humans(fields)) > 1 else ("stage",)
    return [field.stored for field in fields if field.kind == "label" and field.role not in (*shared, CHALLENGER)]


def _ranges(fields: Sequence[Field]) -> dict[str, tuple[float, float]]:
    return {
        f.stored: f.column.bounds
        for f in fields
        if isinstance(f.column, ScoreColumn | NumberColumn) and f.column.bounds and f.role != CHALLENGER
    }


def _screen_keys(
    fields: Sequence[Field], meanings: Meanings, classes: Sequence[str], layout: Layout | None
) -> dict[str, str]:
    keys = {"unreadable": "_rows._unreadable"}
    if layout:
        keys["off_scale"] = off_scale(layout, [field.stored for field in fields], "_rows", hint=True)
    if len(humans := _humans(fields)) > 1:
        keys["human"] = _first_stray(dict.fromkeys(humans, ""), meanings, classes)
    if stages := {field.stored: f" in column '{field.column.name}'" for field in fields if field.role == "stage"}:
        keys["stage"] = _first_stray(stages, meanings, classes)
    keys |= {role: f"_rows.{role}" for role in _labels(fields)}
    keys |= {field.stored: _SQL.present(field.stored) for field in fields if field.stored in ("case_id", "decided_at")}
    # Rows on either side of a bound are different kinds, so that a kind passes or fails whole.
    return keys | {f"{role}_inside": _SQL.inside(role, *ends) for role, ends in _ranges(fields).items()}


def _first_stray(columns: Mapping[str, str], meanings: Meanings, classes: Sequence[str]) -> str:
    """SQL for a row's first label that is no class, followed by the words given for its column.

    With a key for each reviewer or stage, every row could be its own kind.
    """
    stray = "null::varchar"
    for stored, where in reversed(list(columns.items())):
        words = meanings.get(stored, {})
        unknown = {own: quote_text(word + where) for own, word in words.items() if word not in classes}
        stray = _SQL.look_up(f"_rows.{quote_name(stored)}", unknown, stray)
    return stray


def apply_suite(
    con: sql.Connection, suite: custom.Suite, cells: custom.TypedCells, label: str, results: dict[int, RuleResult]
) -> list[str]:
    """Quarantine rows that fail a user's rule, refuse the file if a rule on the whole fails, and return warnings.

    Each rule's result goes into `results` as it is found.
    """
    warnings = []
    for rule in suite.rules:
        try:
            results[rule.number], rows = suite.judge(rule, cells)
        except EmpathError:
            results[rule.number] = replace(results[rule.number], success=False, crashed=True)
            raise
        if results[rule.number].success:
            continue
        reason = f"fails your rule: {rule.description}"
        if rule.only_warns:
            warnings.append(f"{label}{f', in {len(rows):,} rows,' if rows else ''} {reason}.")
        elif not rows:
            raise DataError(f"the file as a whole {reason}. Correct the export, or the rule in {suite.origin}.")
        else:
            con.register("_failing", pl.DataFrame({"_position": [int(row) for row in rows]}))
            sql.execute(con, "ingest/staging/suite_failures", {"reason": reason})
    return warnings


def set_aside_repeats(con: sql.Connection, fields: Sequence[Field], meanings: Meanings, key: Sequence[str]) -> None:
    """Set aside copies and contradictions among the keys in `_repeated`."""
    triples = [(stored, spelling, meaning) for stored, known in meanings.items() for spelling, meaning in known.items()]
    con.register(
        "_meanings", pl.DataFrame(triples, dict.fromkeys(("_stored", "_spelling", "_meaning"), pl.String), orient="row")
    )
    spelled = list(meanings)
    aside = [field for field in fields if field.kind == "feature" or field.role == CHALLENGER]
    compared = {field.stored: _comparable(field, spelled) for field in fields if field not in aside}
    features = [name for field in aside for name in field.types]
    rank = [compared.pop(role) for role in (*key, "updated_at") if role in compared]
    sql.execute(
        con,
        "ingest/staging/repeats",
        {"reason": CONFLICT},
        key=key,
        rank=rank,
        meanings=compared.values(),
        spelled=spelled,
        features=features,
    )


def _comparable(field: Field, spelled: list[str]) -> str:
    if field.kind == "time":
        return _SQL.instant(field.stored)
    if field.stored in spelled:
        return _SQL.meaning(spelled.index(field.stored))
    return quote_name(field.stored)
