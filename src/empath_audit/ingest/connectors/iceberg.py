"""Iceberg tables, through `pyiceberg` and with no catalog."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from empath_audit.errors import DataError
from empath_audit.ingest.connectors.tables import TableFile, TableFolder, TableFormat, TableSnapshot
from empath_audit.prose import listed

_METADATA = re.compile(r".*\.metadata\.json(\.gz)?")
_HINT = "version-hint.text"


class Iceberg(TableFormat):
    scheme, title, library, log = "iceberg", "an Iceberg", "pyiceberg", "metadata"
    signature = r"(v\d+|(\d+-)?[\da-f-]{36})(\.gz)?\.metadata\.json(\.gz)?|snap-\d+.*\.avro"

    def snapshot(self, table: TableFolder) -> TableSnapshot:
        from pyiceberg.catalog.noop import NoopCatalog
        from pyiceberg.manifest import ManifestContent
        from pyiceberg.table import StaticTable

        metadata = _metadata(table, table.named) if table.named else _current(table)
        io = _files_of(table, metadata.location)
        iceberg = StaticTable(("table",), metadata, table.root, io, NoopCatalog("none"))
        for manifest in snapshot.manifests(io) if (snapshot := iceberg.current_snapshot()) else ():
            entries = manifest.fetch_manifest_entry(io) if manifest.content == ManifestContent.DELETES else ()
            if any(entry.data_file.content.name == "EQUALITY_DELETES" for entry in entries):
                raise DataError(
                    f"{table.label} has equality deletes, which pyiceberg cannot apply. Compact the table, so that it "
                    "has none, or export it to Parquet."
                )
        schema = [
            metadata.schema().as_struct().model_dump_json(),
            metadata.properties.get("schema.name-mapping.default"),
        ]
        files = [
            TableFile(
                _address(table, metadata.location, task.file.file_path),
                [schema, task.file.file_size_in_bytes, sorted(one.file_path for one in task.delete_files)],
                partial(_read, metadata, io, task),
            )
            for task in iceberg.scan().plan_files()
        ]
        if len({file.address for file in files}) < len(files):
            raise DataError(f"{table.label} lists a data file twice. Repair the table.")
        return TableSnapshot([field.name for field in metadata.schema().fields], files)


def _current(table: TableFolder) -> Any:
    """Only a catalog knows for sure. The highest version is taken, provided that nothing in the folder disputes it."""
    from pyarrow.fs import FileSelector

    filesystem, folder = table.reach.filesystem(), f"{table.root}/{Iceberg.log}"
    written = {info.base_name: info.mtime_ns for info in filesystem.get_file_info(FileSelector(folder))}
    versions = {name: _version(name) for name in written if _METADATA.fullmatch(name) and not name.startswith(".")}
    copies = Counter(versions.values())
    newest = max(versions, key=lambda name: (versions[name], name))
    metadata = _metadata(table, newest)
    earlier = {entry.metadata_file.rpartition("/")[2] for entry in metadata.metadata_log}

    def disputes(name: str) -> bool:
        if versions[name] in (-1, versions[newest]):
            return True
        if copies[versions[name]] == 1 and written[name] < written[newest]:
            return False  # so old that the log no longer names it
        other = _metadata(table, name)  # a commit that failed, or a table that was dropped and made again here
        return bool(other.last_updated_ms > metadata.last_updated_ms)

    rivals = [name for name in sorted(versions.keys() - earlier - {newest}) if disputes(name)]
    if _HINT in written:
        with filesystem.open_input_file(f"{folder}/{_HINT}") as file:
            hint = file.read().decode().strip()
        # A file named `v3` is committed by being there, so its hint may lag. Any other is committed by the hint.
        hinted = versions[newest] >= int(hint) if hint.isdigit() and newest[0] == "v" else newest.startswith(hint)
        rivals += [] if hinted else [_HINT]
    if rivals:
        raise DataError(
            f"{table.label}: without its catalog, it is not clear which metadata file is current, since {newest} is "
            f"disputed by {listed(rivals)}. Give the file that the catalog names as the path: "
            f"{table.label}/{Iceberg.log}/<name>.metadata.json."
        )
    return metadata


def _version(name: str) -> int:
    return int(number[1]) if (number := re.match(r"v?(\d+)(-[\da-f]{8}-[\da-f-]{27})?\.", name)) else -1


def _metadata(table: TableFolder, name: str) -> Any:
    from pyiceberg.serializers import FromByteStream, GzipCompressor, NoopCompressor

    with table.reach.filesystem().open_input_file(f"{table.root}/{Iceberg.log}/{name}") as file:
        return FromByteStream.table_metadata(file, compression=GzipCompressor() if ".gz" in name else NoopCompressor())


def _address(table: TableFolder, location: str, url: str) -> str:
    """A table names its files in full. One that was copied or moved is read where it is now."""
    home, path = (re.sub(r"^(\w+:)?/+", "", one) for one in (f"{location.rstrip('/')}/", url))
    return f"{table.root}/{path.removeprefix(home)}" if path.startswith(home) else table.locate(url)


def _files_of(table: TableFolder, location: str) -> Any:
    """In place of what the table's properties ask for, which can be any class and any server."""
    from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO

    class ThroughStore(PyArrowFileIO):
        def new_input(self, url: str) -> PyArrowFile:  # type: ignore[override, unused-ignore]
            return PyArrowFile(url, _address(table, location, url), table.reach.filesystem())

    return ThroughStore()


def _read(metadata: Any, io: Any, task: Any, _: Path) -> Iterator[pa.RecordBatch]:
    from pyiceberg.expressions import AlwaysTrue
    from pyiceberg.io.pyarrow import ArrowScan

    return ArrowScan(metadata, io, metadata.schema(), AlwaysTrue()).to_record_batches([task])
