import sys
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
from pyarrow import feather

from empath_audit.ingest.connectors.registry import find_parts
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.registry import FORMATS, Format


def read_feather(request, path):
    table = feather.read_table(path)
    cells = table.rename_columns([f"c{at}" for at in range(table.num_columns)])
    source = view.register(request, cells.append_column("_row", [range(1, len(table) + 1)]))
    return view.create_typed_view(request, source, table.column_names, rows=len(table))


def test_a_new_format_is_one_module_and_one_entry(read, cells, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "empath_audit.ingest.formats.toy", SimpleNamespace(read=read_feather))
    monkeypatch.setitem(FORMATS, ".feather", Format("Feather", "toy", signature=b"ARROW1"))
    feather.write_feather(pa.table({"id": ["007", "8"], "score": [0.5, None]}), tmp_path / "log.feather")
    [path] = [part.path for part in find_parts(["."], tmp_path)]
    assert cells(read(path)) == [("007", 0.5), ("8", None)]


def test_the_manual_lists_every_extension():
    page = (Path(__file__).parents[3] / "docs/reference/inputs.md").read_text(encoding="utf-8")
    assert [suffix for suffix in FORMATS if f"`{suffix}`" not in page] == []
