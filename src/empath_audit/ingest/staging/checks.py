"""Sets staged rows aside. Each check reads the view `_rows` and adds to the table `_set_aside_rows`."""

from collections.abc import Mapping, Sequence

import polars as pl

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.expectations import custom, gate
from empath_audit.ingest.fields import Field
from empath_audit.ingest.scales import off_scale
from empath_audit.settings.columns import NumberColumn, ScoreColumn
from empath_audit.settings.scales import Layout
from empath_audit.sql import quote_name, quote_text

Meanings = Mapping[str, Mapping[str, str]]

_SQL = sql.macros("ingest/staging/expressions")
CONFLICT = "rows with the same key have different values"


def apply_gate(
    con: sql.Connection,
    fields: Sequence[Field],
    meanings: Meanings,
    classes: Sequence[str],
    layout: Layout | None,
) -> None:
    labels = [field.stored for field in fields if field.kind == "label" and field.role != "stage"]
    if len(humans := [field.stored for field in fields if field.kind == "label" and field.role == "human"]) > 1:
        labels = [role for role in labels if role not in humans]
    required = [field.stored for field in fields if field.stored in ("case_id", "decided_at")]
    ranges = {
        f.stored: f.column.bounds
        for f in fields
        if isinstance(f.column, ScoreColumn | NumberColumn) and f.column.bounds
    }
    keys = {"unreadable": "_rows._unreadable"}
    if layout:
        keys["off_scale"] = off_scale(layout, [field.stored for field in fields], "_rows", hint=True)
    if len(humans) > 1:
        keys["human"] = _first_stray(dict.fromkeys(humans, ""), meanings, classes)
    if stages := {field.stored: f" in column '{field.column.name}'" for field in fields if field.role == "stage"}:
        keys["stage"] = _first_stray(stages, meanings, classes)
    keys |= {role: f"_rows.{role}" for role in labels}
    keys |= {role: _SQL.present(role) for role in required}
    # Rows on either side of a bound are different kinds, so that a kind passes or fails whole.
    keys |= {f"{role}_inside": _SQL.inside(role, *ends) for role, ends in ranges.items()}
    sql.execute(con, "ingest/staging/screen", keys=keys, ranged=list(ranges))
    screen = con.table("_screen").pl()
    kinds = screen.with_columns(pl.col(role).replace(dict(meanings.get(role, {}))) for role in labels)
    if reasons := gate.failures(kinds, classes, ranges):
        con.register("_reasons", pl.DataFrame({"kind": list(reasons), "reason": list(reasons.values())}))
        sql.execute(con, "ingest/staging/failures", keys=keys)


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


def apply_suite(con: sql.Connection, suite: custom.Suite, cells: custom.TypedCells, label: str) -> list[str]:
    """Quarantine rows that fail a user's rule, refuse the file if a rule on the whole fails, and return warnings."""
    warnings = []
    for rule, rows in suite.failures(cells):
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
    compared = {field.stored: _comparable(field, spelled) for field in fields if field.kind != "feature"}
    features = [name for field in fields if field.kind == "feature" for name in field.types]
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
