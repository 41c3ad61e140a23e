"""Reaches inside nested values, typed or JSON text: a column for each dotted path, a row for each item of `records`."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from duckdb.sqltypes import VARCHAR, DuckDBPyType

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.limits import MAX_COLUMNS
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.prose import counted, listed
from empath_audit.text import MISSING_WORDS, fold_name

_SQL = sql.macros("ingest/formats/nested")
_POSITION = re.compile(r"(0|[1-9][0-9]{0,8})(?:\.|$)")
_ITEM = "_item_"
_SHAPES = {"object": "an object", "list": "a list", "plain": "a plain value"}


def pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def json_keys(con: sql.Connection, records: str, *, most: int) -> dict[str, bool]:
    """The keys in the column `json` of a query, each with whether some record has it twice."""
    return dict(sql.fetch(con, "ingest/formats/json_keys", records=records, most=most))


def repeated_key(label: str, key: str) -> DataError:
    """Only the first value would be seen."""
    return DataError(f"{label}: a record has the key {key!r} twice. Export each key once.")


@dataclass(frozen=True)
class Value:
    """A column, or something inside one."""

    path: str
    sql: str
    type: DuckDBPyType = field(compare=False)
    from_json: tuple[str, str] | None = None  # the text that holds it, and its pointer there

    def cell(self, *, comma: bool) -> str:
        return str(_SQL.json_cell(*self.from_json, comma)) if self.from_json else self.sql


class Paths:
    """Finds what dotted names stand for in one relation. Names match as those of columns do."""

    def __init__(self, con: sql.Connection, relation: str, label: str) -> None:
        self._con, self._relation, self._label = con, relation, label
        table = con.table(sql.quote_name(relation))
        self.columns = {
            name: Value(name, sql.quote_name(name), kind) for name, kind in zip(table.columns, table.types, strict=True)
        }
        self._keys: dict[Value, dict[str, bool]] = {}

    def find(self, name: str, among: dict[str, Value]) -> list[Value]:
        """More than one where records spell a key in several ways. A key that holds the dots itself wins."""
        path = fold_name(name)
        if exact := [value for key, value in among.items() if fold_name(key) == path]:
            return exact
        outer = [(value, f"{fold_name(key)}.") for key, value in among.items()]
        return [
            one for value, key in outer if path.startswith(key) for one in self.inside(value, path.removeprefix(key))
        ]

    def inside(self, value: Value, name: str) -> list[Value]:
        fields = self.fields(value)
        for key, twice in self._keys.get(value, {}).items():
            if twice and f"{fold_name(name)}.".startswith(f"{fold_name(key)}."):
                raise repeated_key(self._label, f"{value.path}.{key}")
        if (position := _POSITION.match(name)) and (item := self._item(value, int(position[1]))):
            fields = {position[1]: item} | fields
        return self.find(name, fields)

    def fields(self, value: Value) -> dict[str, Value]:
        if value.type.id == "struct":
            return {
                key: Value(f"{value.path}.{key}", _SQL.field(value.sql, at), kind)
                for at, (key, kind) in enumerate(value.type.children, start=1)
                if isinstance(kind, DuckDBPyType)
            }
        if value.type.id not in ("varchar", "map"):
            return {}
        if value not in self._keys:
            self._keys[value] = json_keys(self._con, _SQL.objects(self._relation, _json(value)), most=MAX_COLUMNS)
        return {key: _in_json(value, key) for key in self._keys[value]}

    def names_seen(self) -> Iterator[str]:
        """The paths beside those that were looked for, to suggest in place of one that is not there."""
        return (f"{value.path}.{key}" for value, keys in self._keys.items() for key in keys)

    def broken(self) -> Iterator[str]:
        """A warning for each value that was looked into and is not always whole JSON of one shape."""
        for value in (value for value in self._keys if value.type.id == "varchar"):
            params = {"blank": [*MISSING_WORDS, "[]", "{}"]}
            shapes = dict(
                sql.fetch(self._con, "ingest/formats/shapes", params, relation=self._relation, text=value.sql)
            )
            if shapes.keys() <= {"broken", "plain"}:
                continue
            if n := shapes.pop("broken", 0):
                yield (
                    f"{self._label}: '{value.path}' is not valid JSON in {counted(n, 'row')}, where whatever is mapped "
                    "inside it counts as blank. Correct the export."
                )
            if len(shapes) > 1:
                each = [f"{words} in {counted(shapes[one], 'row')}" for one, words in _SHAPES.items() if one in shapes]
                yield (
                    f"{self._label}: '{value.path}' is {listed(each)}. A dotted path fits one of these, and counts as "
                    "blank in the rest. Correct the export, or unite them in a `query`."
                )

    def count(self, test: str) -> int:
        return int(sql.fetch(self._con, "ingest/formats/count_where", relation=self._relation, test=test)[0][0])

    def _item(self, value: Value, position: int) -> Value | None:
        if value.type.id in ("list", "array"):
            kind = value.type.children[0][1]
            assert isinstance(kind, DuckDBPyType)
            return Value(f"{value.path}.{position}", _SQL.item(value.sql, position), kind)
        if value.type.id == "varchar" and self.count(_SQL.is_list(_json(value))):
            return _in_json(value, str(position))
        return None


def _json(value: Value) -> str:
    return str(_SQL.as_json(value.sql, value.type.id == "varchar"))


def _in_json(value: Value, key: str) -> Value:
    place = (_json(value), pointer(key))
    return Value(f"{value.path}.{key}", _SQL.json_text(*place), VARCHAR, place)


def flatten(request: view.Request, table: SourceTable) -> SourceTable:
    """The table with the rows and columns that the settings name. A flat one is returned as it is."""
    is_column = among(table.header)
    names = sorted({fold_name(name): name for name in sorted(request.expected) if "." in name}.values())
    if not table.header or not (request.options.records or not all(map(is_column, names))):
        return table
    outer = view.set_apart(request)
    paths = Paths(request.con, outer, request.label)
    columns = {name: [paths.columns[name]] for name in table.columns}
    the_list = _list_of_records(request, paths, table)
    if the_list:
        table, paths = _one_row_an_item(request, table, paths, the_list)
        table, columns = _with_item_fields(request, table, paths, the_list, columns)
    else:
        if request.options.records:
            absent = f"it has no list '{request.options.records}', so each record is one row. Check `records`."
            table = replace(table, warnings=(*table.warnings, f"{request.label}: {absent}"))
        own = {name: values[0] for name, values in columns.items()}
        columns |= {name: paths.find(name.removeprefix(view.OWN), own) for name in names if not is_column(name)}
    return _with_columns(request, table, paths, columns, _store_name(request) if the_list else outer)


def _store_name(request: view.Request) -> str:
    return view.part_name(request.name, "items")


def _list_of_records(request: view.Request, paths: Paths, table: SourceTable) -> Value | None:
    name = request.options.records
    found = paths.find(name, {column: paths.columns[column] for column in table.columns}) if name else []
    if len(found) > 1:
        raise DataError(f"{request.label}: its records spell '{name}' in more than one way. Export it in one.")
    return next((value for value in found if value.type.id in ("list", "array", "varchar")), None)


def _one_row_an_item(
    request: view.Request, table: SourceTable, paths: Paths, the_list: Value
) -> tuple[SourceTable, Paths]:
    """A record with no items stays as a row, like a case that nobody reviewed, if it has any other cell to show."""
    items = _SQL.json_items(_json(the_list)) if the_list.type.id == "varchar" else the_list.sql
    others = [name for name in table.columns if fold_name(name) != fold_name(the_list.path)]
    stays = bool(others) and not table.is_document
    shape = {"items": items, "item": _ITEM, "columns": others, "stays": stays, "json": the_list.type.id == "varchar"}
    store, outer = _store_name(request), view.part_name(request.name, "outer")
    sql.execute(request.con, "ingest/formats/items", store=store, source=outer, **shape)
    warnings = [*table.warnings, *paths.broken()]
    if n := paths.count(_SQL.is_empty(items)):
        fate = (
            "Each is one row, with the items' fields blank; a `query` can drop them." if stays else "They give no row."
        )
        warnings.append(f"{request.label}: '{the_list.path}' is empty or missing in {counted(n, 'record')}. {fate}")
    record_lines = table.lines

    def lines(rows: Collection[int]) -> dict[int, int]:
        record_of = dict(sql.fetch(request.con, "ingest/formats/records_of", {"rows": list(rows)}, store=store))
        line_of = record_lines(set(record_of.values()))
        return {row: line_of[record] for row, record in record_of.items()}

    rows = sql.count(request.con, store)
    table = replace(table, rows=rows, records=table.rows, lines=lines, warnings=tuple(warnings), is_document=False)
    return table, Paths(request.con, store, request.label)


def _with_item_fields(
    request: view.Request, table: SourceTable, paths: Paths, the_list: Value, columns: dict[str, list[Value]]
) -> tuple[SourceTable, dict[str, list[Value]]]:
    """An item's field is `list.field`, or `field` if the record has none of that name."""
    item, prefix = replace(paths.columns[_ITEM], path=the_list.path), f"{fold_name(the_list.path)}."
    own = {name: paths.columns[name] for name in columns if name in paths.columns}
    columns = {name: [value] for name, value in own.items()} | {the_list.path: [item]}
    names = [*sorted(request.expected), *(() if request.only else (one.path for one in paths.fields(item).values()))]
    mapped, warnings = set(map(fold_name, request.expected)), list(table.warnings)
    is_column = among(own)
    for path, name in {fold_name(name): name for name in names}.items():
        if path.startswith(prefix) and not is_column(name):
            columns[name] = paths.inside(item, path.removeprefix(prefix))
        elif path.startswith(view.OWN):
            columns[name] = paths.find(path.removeprefix(view.OWN), own)
        elif path != fold_name(the_list.path) and path not in map(fold_name, table.ambiguous):
            outer, inner = paths.find(path, own), paths.inside(item, path)
            if not is_column(name):
                columns[name] = outer or inner
            if outer and inner and prefix + path not in mapped and paths.count(_SQL.differ(outer[0].sql, inner[0].sql)):
                warnings.append(
                    f"{request.label}: the records and their '{the_list.path}' both have '{name}', with different "
                    f"values. The record's is read. Write '{view.OWN}{name}' for it, or '{the_list.path}.{name}' for "
                    "the item's."
                )
    inside = [
        name for name, values in columns.items() if any(fold_name(f"{v.path}.").startswith(prefix) for v in values)
    ]
    return replace(table, warnings=tuple(warnings), repeated=frozenset(columns).difference(inside)), columns


def _with_columns(
    request: view.Request, table: SourceTable, paths: Paths, columns: dict[str, list[Value]], relation: str
) -> SourceTable:
    header = [name for name, values in columns.items() for _ in values]
    cells = [cell for values in columns.values() for cell in _cells(values, comma=request.comma)]
    source = sql.render("ingest/formats/flat", relation=relation, cells=cells, numbered=_ITEM in paths.columns)
    if any(value.from_json for values in columns.values() for value in values):  # parse it once, and not at each scan
        store = view.part_name(request.name, "flat")
        sql.execute(request.con, "ingest/formats/keep", store=store, source=source)
        source = sql.render("ingest/formats/arrow", table=store)
    flat = view.create_typed_view(replace(request, expected=header), source, header, rows=table.rows, keyed=True)
    nearby = paths.names_seen() if request.only and not all(columns.values()) else ()
    return replace(
        table,
        columns=flat.columns,
        ambiguous=table.ambiguous | flat.ambiguous,
        header=tuple(dict.fromkeys([*table.header, *flat.header, *nearby])),
        warnings=tuple(dict.fromkeys([*table.warnings, *paths.broken()])),
    )


def _cells(values: Sequence[Value], *, comma: bool) -> list[str]:
    """Several spellings of one name are compared, so need one type."""
    cells = [value.cell(comma=comma) for value in values]
    return cells if len(cells) < 2 else [_SQL.as_text(cell) for cell in cells]
