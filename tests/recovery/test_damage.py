"""Keys, warehouses and revisions that are not as they were left."""

import duckdb
import pytest

from empath_audit import DataError
from empath_audit.governance.deletion import open_warehouse
from empath_audit.pipeline.integrity import damaged_revisions
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.health import fault_of
from support.nights import published
from support.restoring import DAY, chain, reports, spoil_rows, workspace_files

WRONG_KEYS = {"": "is empty", "ab" * 32: "is not the key", "abc": "is cut short", "ab" * 16: "is cut short"}


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_wrong_key_is_named_by_every_command_and_a_line_end_is_not(early, empath, upgraded):
    paths = load_settings(early.config).paths
    key, before = paths.pseudonym_key.read_text(), reports(early)
    if upgraded:
        paths.key_check.unlink()
        with duckdb.connect(paths.warehouse) as con:
            con.execute("update format set key_check = null")
    for wrong, cause in WRONG_KEYS.items():
        paths.pseudonym_key.write_text(wrong)
        with pytest.raises(DataError, match=f"pseudonym.key {cause}"):
            early.night(DAY)
        for command in (["status"], ["erase", "--case", "1", "--yes"], ["public-key"], ["reconcile"]):
            status, said = empath(early, *command)
            assert status == 1 and f"pseudonym.key {cause}" in said
    assert reports(early) == before
    paths.pseudonym_key.write_bytes(f"\ufeff{key}\r\n".encode())
    assert empath(early, "public-key")[0] == 0 and paths.key_check.exists()


@pytest.mark.parametrize(("digits", "cause"), [(0, "is empty"), (32, "is cut short")])
def test_a_damaged_signing_key_is_named(late, empath, digits, cause):
    path = late.folder / ".empath/keys/signing.key"
    path.write_text(path.read_text()[:digits])
    status, said = empath(late, "public-key")
    assert status == 1 and f"signing.key {cause}" in said


def test_a_damaged_warehouse_is_named_with_the_way_back(late, empath):
    settings, published_before = load_settings(late.config), reports(late)
    path, before = settings.paths.warehouse, workspace_files(late)
    assert fault_of(settings) is None and workspace_files(late) == before
    with open_warehouse(settings):
        assert fault_of(settings) is None
    whole = path.read_bytes()
    duckdb.connect(other := late.folder / "other.duckdb").close()
    for spoilt in (b"", whole[:5000], whole[: len(whole) // 2], b"x" * len(whole), other.read_bytes()):
        path.write_bytes(spoilt)
        assert "warehouse.duckdb is damaged" in fault_of(settings)
        with pytest.raises(DataError, match=r"warehouse.duckdb is damaged.*empath restore"):
            late.night(DAY)
        assert path.read_bytes() == spoilt
    path.unlink()
    assert "is missing" in fault_of(settings) and "is missing" in empath(late, "public-key")[1]
    assert reports(late) == published_before


def test_a_bad_block_that_only_a_query_meets_is_named_too(late):
    spoil_rows(late.folder / ".empath/warehouse.duckdb")
    with pytest.raises(DataError, match=r"warehouse.duckdb is damaged: a block.*empath restore"):
        late.night("2026-02-28")


@pytest.mark.slow
def test_a_lost_file_is_put_back_or_its_period_is_published_again(late):
    settings, first, before = load_settings(late.config), late.output / "2026-01/r1", reports(late)
    assert damaged_revisions(settings) == []
    for name in ("metrics.csv", "counts.csv", "manifest.sig"):
        (first / name).unlink()
    (first / "metrics.parquet").write_bytes(b"")
    (late.output / "2026-02/provisional/manifest.json").write_text("{")
    assert len(damaged_revisions(settings)) == 2
    assert published(late.night(DAY)) == ["2026-02/provisional"] and damaged_revisions(settings) == []
    assert all(data == before[name] for name, data in reports(late).items() if name.startswith("2026-01"))

    (first / "report.html").unlink()
    assert published(late.night(DAY)) == ["2026-01/r2"] == chain(late.output)[1:]
    assert "Revision r1 has lost report.html" in (late.output / "2026-01/r2/report.html").read_text()
    [sentence] = damaged_revisions(settings)
    assert "r1 has lost report.html" in sentence and "A later revision has replaced it" in sentence
    assert published(late.night(DAY)) == []
