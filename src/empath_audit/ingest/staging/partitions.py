"""Adds the columns that a file's folders stand for."""

import re
from collections.abc import Collection
from dataclasses import replace

from empath_audit import sql
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.partitions import Partition
from empath_audit.ingest.values.cells import text_sql
from empath_audit.text import fold_name


def with_partition(
    con: sql.Connection, table: SourceTable, partition: Partition, label: str, used: Collection[str] = ()
) -> SourceTable:
    """A column of the file wins over a folder of its name, with a warning where one that is `used` differs."""
    own, used = {fold_name(name) for name in (*table.header, "_file", "_row")}, set(map(fold_name, used))
    columns = {fold_name(name): name for name in table.columns}
    folders: dict[str, dict[str | None, str]] = {}
    for key, value in partition:
        folders.setdefault(fold_name(key), {})[value] = key
    added, ambiguous, warnings = {}, set(), [*table.warnings]
    for folded, values in folders.items():
        (value, key), *others = values.items()
        if folded not in own and others:
            ambiguous.add(key)
        elif folded not in own:
            added[key] = value
        elif folded in used and (column := columns.get(folded)) and _differs(con, table, column, value):
            warnings.append(
                f"{label}: its column '{column}' differs from the folder of that name on its path. The column is "
                "used. To use the folder, rename either of them."
            )
    table = replace(table, ambiguous=table.ambiguous | ambiguous, warnings=tuple(warnings))
    if not added:
        return table
    name = f"{table.name}__partitioned"
    sql.execute(con, "ingest/staging/partitioned", view=name, table=table.name, added=added)
    types = {**table.columns, **dict.fromkeys(added, "VARCHAR")}
    return replace(table, name=name, columns=types, header=(*table.header, *added))


def not_derived_in(query: str | None, partition: Partition) -> Partition:
    """Without the keys that a query already makes from `_file`, which it would otherwise have twice."""
    if not query or not re.search(r"\b_file\b", query, re.IGNORECASE):
        return partition
    made = {fold_name(quoted or bare) for quoted, bare in re.findall(r'(?i)\bas\s+(?:"([^"]+)"|(\w+))', query)}
    return tuple((key, value) for key, value in partition if fold_name(key) not in made)


def _differs(con: sql.Connection, table: SourceTable, column: str, value: str | None) -> bool:
    shape = {"table": table.name, "column": column, "type": table.columns[column]}
    text = text_sql(column, table.columns[column])
    return not sql.select(con, "ingest/staging/off_partition", {"value": value}, text=text, **shape).is_empty()
