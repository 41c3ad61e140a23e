"""What a connector gets by being listed, shown with a table format that names its current files in a manifest."""

import pytest

from empath_audit import audit
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors import registry
from empath_audit.ingest.connectors.protocol import Connector, Part
from empath_audit.storage import csv_bytes
from support.logs import random_log

LOG = random_log(120, days=31)
END = "2026-01-31"


class Lake(Connector):
    scheme, signature, missing_rows = "lake", "_log/*.current", "deleted"

    def list_parts(self, path, base):
        for name in (base / path / "_log/0.current").read_text().split():
            yield Part(f"lake:{path}/{name}", str((base / path / name).stat().st_size), base / path / name)

    def fetch(self, part):
        yield part.handle.read_bytes()


def test_a_folder_with_a_signature_is_read_as_its_snapshot_and_deleted_rows_leave(project, monkeypatch):
    monkeypatch.setattr(registry, "CONNECTORS", [*registry.CONNECTORS, Lake()])
    project.configure(sources={"decisions": "table"})
    table = project.folder / "table"
    (table / "_log").mkdir(parents=True)

    def night(current, **written):
        for name, rows in written.items():
            rows.write_csv(table / f"{name}.csv")
        (table / "_log/0.current").write_text(" ".join(f"{name}.csv" for name in current))
        return [load.source for load in project.night(END).loads]

    assert night("ab", a=LOG[:60], b=LOG[60:]) == ["lake:table/a.csv", "lake:table/b.csv"]
    assert night("ac", c=LOG[60:100]) == ["lake:table/c.csv"]
    assert project.metrics("2026-01") == project.one_off(LOG[:100]) == csv_bytes(audit(None, project.config).metrics)
    assert night("a") == []
    assert project.metrics("2026-01") == project.one_off(LOG[:60])
    assert night("ab", a=LOG[20:60]) == ["lake:table/a.csv", "lake:table/b.csv"]
    assert project.metrics("2026-01") == project.one_off(LOG[20:])


@pytest.mark.parametrize("path", ["ftp://host/logs?token=canary", "postgresql://host/canary", "s3://key:canary@bucket"])
def test_a_path_that_no_connector_takes_is_refused_unquoted(project, path):
    with pytest.raises(SettingsError, match="A path is local, or starts with s3://") as caught:
        audit(path, project.config)
    assert "canary" not in str(caught.value)
