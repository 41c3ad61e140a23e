"""Delta tables, through `deltalake`.

The library reads a table only as a whole. So it is given copies: of the log, to say which files are current, and then
of each file that has changed, as a table of that one file.
"""

import base64
import json
import re
import tempfile
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from empath_audit.errors import DataError
from empath_audit.ingest.connectors.tables import TableFile, TableFolder, TableFormat, TableSnapshot

#: Features that decide how a data file is read, and those that concern only the log.
_OF_FILES = {"columnMapping", "deletionVectors", "timestampNtz", "variantType", "variantType-preview"}
_OF_LOG = {"v2Checkpoint", "vacuumProtocolCheck"}

_Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
_B85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"


class Delta(TableFormat):
    scheme, title, library, log = "delta", "a Delta", "deltalake", "_delta_log"

    def snapshot(self, table: TableFolder) -> TableSnapshot:
        from deltalake import DeltaTable

        if table.named:
            raise DataError(
                f"{table.named} is part of a Delta table's log. Give the table, {table.label}, as the path."
            )
        with tempfile.TemporaryDirectory(prefix="empath-") as folder:
            for name in self._needed(table, Path(folder)):
                table.copy(f"{table.root}/{self.log}/{name}", Path(folder, self.log, name))
            delta = DeltaTable(folder)
            opening, schema = _opening(table, delta), delta.schema()
            adds = pa.table(delta.get_add_actions())
        kept = {"path", "size_bytes", "modification_time", "partition", "deletion_vector"}
        files = []
        for add in adds.select([name for name in adds.column_names if name in kept]).to_pylist():
            types = adds.schema.field("partition").type if add.get("partition") else ()
            values = {field.name: pa.scalar(add["partition"][field.name], field.type) for field in types}
            version = [schema.to_json(), sorted((key, value) for key, value in add.items() if value)]
            files.append(TableFile(_address(table, add["path"]), version, partial(_read, table, opening, add, values)))
        return TableSnapshot([field.name for field in schema.fields], files)

    def _needed(self, table: TableFolder, folder: Path) -> list[str]:
        """The log from its last checkpoint on."""
        log, first = f"{table.root}/{self.log}", 0
        names = table.reach.names_in(log) or ()
        if "_last_checkpoint" in names:
            table.copy(f"{log}/_last_checkpoint", folder / "last")
            first = json.loads((folder / "last").read_bytes())["version"]
        needed = [name for name in names if re.match(r"\d{20}\..*(json|parquet)$", name) and int(name[:20]) >= first]
        return needed + [f"_sidecars/{name}" for name in table.reach.names_in(f"{log}/_sidecars") or ()]


def _opening(table: TableFolder, delta: Any) -> list[dict[str, Any]]:
    """The first actions of a table that is read as this one is, but has no partitions."""
    protocol, metadata, schema = delta.protocol(), delta.metadata(), json.loads(delta.schema().to_json())
    features = set(protocol.reader_features or ())
    if unknown := sorted(features - _OF_FILES - _OF_LOG):
        raise DataError(f"{table.label} uses the Delta feature {unknown[0]}, which is not read. Export it to Parquet.")
    mapped = protocol.min_reader_version == 2 or "columnMapping" in features
    mapping = {key: value for key, value in metadata.configuration.items() if mapped and ".columnMapping." in key}
    listed = sorted(features & _OF_FILES | {"deletionVectors"} | ({"columnMapping"} if mapping else set()))
    schema["fields"] = [field for field in schema["fields"] if field["name"] not in metadata.partition_columns]
    description = {"id": metadata.id, "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    return [
        {
            "protocol": {
                "minReaderVersion": 3,
                "minWriterVersion": 7,
                "readerFeatures": listed,
                "writerFeatures": listed,
            }
        },
        {"metaData": description | {"schemaString": json.dumps(schema), "configuration": mapping}},
    ]


def _address(table: TableFolder, path: str) -> str:
    return table.locate(unquote(path)) if re.match(r"/|\w+:/", path) else f"{table.root}/{unquote(path)}"


def _read(
    table: TableFolder, opening: list[dict[str, Any]], add: dict[str, Any], values: dict[str, Any], folder: Path
) -> Iterator[pa.RecordBatch]:
    from deltalake import DeltaTable, QueryBuilder
    from pyarrow.parquet import read_metadata

    table.copy(_address(table, add["path"]), data := folder / "data.parquet")
    rows = read_metadata(data).num_rows
    action = {"path": data.name, "size": data.stat().st_size, "stats": json.dumps({"numRecords": rows})}
    if vector := add.get("deletion_vector"):
        action["deletionVector"] = _bring_vector(table, vector, folder)
        rows -= vector["cardinality"]
    actions = [*opening, {"add": action | {"partitionValues": {}, "modificationTime": 0, "dataChange": True}}]
    (folder / Delta.log).mkdir()
    (folder / Delta.log / f"{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    in_order = {"datafusion.execution.target_partitions": "1", "datafusion.execution.batch_size": "131072"}
    for batch in pa.RecordBatchReader.from_stream(
        QueryBuilder(in_order).register("t", DeltaTable(folder)).execute("select * from t")
    ):
        rows -= batch.num_rows
        for name, value in values.items():
            batch = batch.append_column(name, pa.repeat(value, batch.num_rows))
        yield batch
    if rows:
        raise DataError(f"{table.label}: a file's rows do not add up to what the table's log says. Repair the table.")


def _bring_vector(table: TableFolder, vector: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Copy a deletion vector's file, and describe the copy. It is inline, or named by a path or a prefixed UUID."""
    vector = {
        re.sub(r"_(.)", lambda at: at[1].upper(), key): value for key, value in vector.items() if value is not None
    }
    kind, name = vector["storageType"], vector["pathOrInlineDv"]
    if kind == "i":
        return vector
    if kind == "u":
        identity = uuid.UUID(bytes=base64.b85decode(name[-20:].translate(str.maketrans(_Z85, _B85))))
        name = f"{name[:-20]}/deletion_vector_{identity}.bin".lstrip("/")
    table.copy(_address(table, name), folder / "vector.bin")
    return vector | {"storageType": "p", "pathOrInlineDv": (folder / "vector.bin").as_uri()}
