"""Delta and Iceberg tables on a disk, written and read back by their own libraries."""

import base64
import json
import struct
import uuid
import zlib

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def _quoted(ids):
    return f"id in ({', '.join(map(repr, ids))})"


class Lake:
    def upload(self, storage, url):
        """Make the bucket hold every file of the table."""
        storage.client.create_bucket(Bucket=url.split("/")[2])
        for file in (file for file in self.folder.rglob("*") if file.is_file()):
            if file not in self.uploaded:
                storage.put(f"{url}/{file.relative_to(self.folder).as_posix()}", file.read_bytes())
                self.uploaded.add(file)


class DeltaLake(Lake):
    scheme = "delta"

    def __init__(self, folder, rows, partition=None, **configuration):
        self.library = pytest.importorskip("deltalake", reason="the `delta` extra is not installed")
        self.folder, self.uploaded = folder, set()
        self.library.write_deltalake(folder, rows.to_arrow(), partition_by=partition, configuration=configuration)

    @property
    def table(self):
        return self.library.DeltaTable(self.folder)

    def read(self):
        return pl.from_arrow(pa.table(self.table.scan()))

    def append(self, rows):
        self.library.write_deltalake(self.folder, rows.to_arrow(), mode="append", schema_mode="merge")

    def update(self, ids, **values):
        self.table.update(
            {name: "null" if new is None else repr(new) for name, new in values.items()}, predicate=_quoted(ids)
        )

    def delete(self, ids):
        self.table.delete(_quoted(ids))

    def compact(self):
        self.table.optimize.compact()
        self.table.create_checkpoint()
        self.table.vacuum(0, dry_run=False, enforce_retention_duration=False)

    def actions(self, kind):
        logs = sorted(self.folder.glob("_delta_log/*.json"))
        return [
            action[kind] for log in logs for action in map(json.loads, log.read_text().splitlines()) if kind in action
        ]

    def commit(self, *actions):
        log = self.folder / f"_delta_log/{self.table.version() + 1:020}.json"
        log.write_text("\n".join(map(json.dumps, actions)))

    def rename(self, old, new):
        metadata = self.actions("metaData")[-1]
        self.commit({"metaData": metadata | {"schemaString": metadata["schemaString"].replace(f'"{old}"', f'"{new}"')}})

    def mark_deleted(self, positions, inline=False):
        """Give the last file a deletion vector, as the protocol lays one out. The library does not write them."""
        from pyroaring import BitMap64

        bitmap = struct.pack("<i", 1681511377) + BitMap64(positions).serialize()
        vector = {"sizeInBytes": len(bitmap), "cardinality": len(positions)}
        if inline:
            vector |= {"storageType": "i", "pathOrInlineDv": _z85(bitmap + b"\0" * (-len(bitmap) % 4))}
        else:
            name = uuid.uuid4()
            (self.folder / "ab").mkdir(exist_ok=True)
            framed = b"\1" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
            (self.folder / f"ab/deletion_vector_{name}.bin").write_bytes(framed)
            vector |= {"storageType": "u", "pathOrInlineDv": "ab" + _z85(name.bytes), "offset": 1}
        add = self.actions("add")[-1]
        old = {key: add[key] for key in ("path", "deletionVector") if add.get(key)}
        self.commit({"remove": old | {"dataChange": True}}, {"add": add | {"deletionVector": vector}})


def _z85(data):
    b85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
    z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    return base64.b85encode(data).decode().translate(str.maketrans(b85, z85))


class IcebergLake(Lake):
    scheme = "iceberg"

    def __init__(self, folder, rows, partition=None, **properties):
        pytest.importorskip("pyiceberg", reason="the `iceberg` extra is not installed")
        from pyiceberg.catalog.sql import SqlCatalog

        self.folder, self.uploaded = folder, set()
        catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=folder.parent.as_uri())
        catalog.create_namespace("logs")
        self.table = catalog.create_table("logs.t", rows.to_arrow().schema, f"file://{folder}", properties=properties)
        for column in partition or ():
            self.table.update_spec().add_identity(column).commit()
        self.append(rows)

    def read(self):
        return pl.from_arrow(self.table.scan().to_arrow())

    def append(self, rows):
        if set(rows.columns) - set(self.table.schema().column_names):
            self.table.update_schema().union_by_name(rows.to_arrow().schema).commit()
        self.table.append(rows.to_arrow())

    def update(self, ids, **values):
        rows = self.read().filter(pl.col("id").is_in(list(ids)))
        rows = rows.with_columns(pl.lit(new, rows.schema[name]).alias(name) for name, new in values.items())
        self.table.overwrite(rows.to_arrow(), _quoted(ids))

    def delete(self, ids):
        self.table.delete(_quoted(ids))

    def compact(self):
        self.table.overwrite(self.table.scan().to_arrow())

    def rename(self, old, new):
        self.table.update_schema().rename_column(old, new).commit()

    def mark_deleted(self, positions, content="POSITION_DELETES"):
        """Commit a delete file for the one data file. The library does not write them."""
        from pyiceberg import manifest as m
        from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
        from pyiceberg.typedef import Record

        class DeleteManifest(m.ManifestWriterV2):
            def content(self):
                return m.ManifestContent.DELETES

        table, name = self.table, uuid.uuid4()
        [task], parent = table.scan().plan_files(), table.current_snapshot()
        new = {"snapshot_id": parent.snapshot_id // 2, "sequence_number": parent.sequence_number + 1}
        path, listing = self.folder / f"data/{name}-deletes.parquet", f"{table.location()}/metadata/snap-1-{name}.avro"
        pq.write_table(pa.table({"file_path": [task.file.file_path] * len(positions), "pos": positions}), path)
        file = m.DataFile.from_args(
            content=m.DataFileContent[content],
            file_path=f"file://{path}",
            file_format=m.FileFormat.PARQUET,
            partition=Record(),
            record_count=len(positions),
            file_size_in_bytes=path.stat().st_size,
        )
        output = table.io.new_output(f"{table.location()}/metadata/{name}-m0.avro")
        with DeleteManifest(table.spec(), table.schema(), output, new["snapshot_id"], "deflate") as writer:
            writer.add(m.ManifestEntry.from_args(snapshot_id=new["snapshot_id"], data_file=file))
        output = table.io.new_output(listing)
        with m.write_manifest_list(
            2, output, parent_snapshot_id=parent.snapshot_id, avro_compression="deflate", **new
        ) as lister:
            lister.add_manifests([writer.to_manifest_file(), *parent.manifests(table.io)])
        snapshot = parent.model_copy(update=new | {"manifest_list": listing, "parent_snapshot_id": parent.snapshot_id})
        head = SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=snapshot.snapshot_id)
        table._do_commit((AddSnapshotUpdate(snapshot=snapshot), head), ())
