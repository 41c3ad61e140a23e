"""An encoding that the bytes leave open is never assumed in silence."""

import polars as pl
import pytest
import yaml

from empath_audit import DataError, audit
from empath_audit.cli import main
from support.logs import group_sizes, settings

ASSUMED = "this is not UTF-8, and was read as Windows-1252"


def save(path, encoding, **cells):
    row = {"human": "approve", "model": "approve", "note": "café"} | cells
    path.write_bytes(pl.DataFrame([row]).write_csv().encode(encoding))
    return path


@pytest.mark.parametrize(("town", "saved"), [("Zürich", "mac_roman"), ("Liège", "cp850"), ("Zürich", "cp1252")])
def test_an_assumed_encoding_is_told_once_for_all_files(tmp_path, monkeypatch, caplog, town, saved):
    monkeypatch.chdir(tmp_path)
    for day in "123":
        save(tmp_path / f"{day}.csv", saved, g=town, day=day)
    [warning] = audit("*.csv", settings(groups=["g"])).warnings
    assert warning.startswith(f"1.csv and 2 more: {ASSUMED}") and warning in caplog.text


@pytest.mark.parametrize(
    ("town", "saved", "declared"),
    [
        ("Zürich", "mac_roman", "mac_roman"),
        ("Zürich", "utf-8", None),
        ("Zürich", "utf-8", "UTF8"),
        ("Leeds", "cp850", None),
    ],
)
def test_nothing_is_told_where_no_cell_that_is_read_depends_on_it(tmp_path, town, saved, declared):
    given = settings(groups=["g"], sources={"decisions": {"encoding": declared}})
    result = audit(save(tmp_path / "log.csv", saved, g=town), given)
    assert (result.warnings, group_sizes(result.metrics, "g")) == ([], {town: 1})


def test_text_that_only_a_query_reads_is_warned_of_too(tmp_path):
    source = {"query": "select * from log where branch <> 'Łódź'"}
    [warning] = audit(
        save(tmp_path / "log.csv", "cp1250", branch="Łódź"), settings(sources={"decisions": source})
    ).warnings
    assert f"log.csv: {ASSUMED}" in warning


def test_a_side_table_is_named(tmp_path):
    (tmp_path / "towns.csv").write_bytes("g\nZürich\n".encode("mac_roman"))
    source = {"query": "select log.*, g from log, towns", "tables": {"towns": str(tmp_path / "towns.csv")}}
    [warning] = audit(
        save(tmp_path / "log.csv", "utf-8"), settings(groups=["g"], sources={"decisions": source})
    ).warnings
    assert f"towns.csv: {ASSUMED}" in warning


def test_utf8_among_files_of_a_declared_encoding_is_told(tmp_path):
    logs = [save(tmp_path / f"{saved}.csv", saved, g="Zürich") for saved in ("cp1252", "utf-8")]
    [warning] = audit(logs, settings(groups=["g"], sources={"decisions": {"encoding": "cp1252"}})).warnings
    assert "utf-8.csv: this looks like UTF-8" in warning


def test_a_blocked_file_names_the_assumed_encoding(tmp_path):
    given = settings(classes=["odrzuć", "approve"])
    with pytest.raises(DataError, match=f"(?s)odrzuæ.*{ASSUMED}"):
        audit(save(tmp_path / "log.csv", "cp1250", human="odrzuć"), given)


def test_settings_in_an_assumed_encoding_are_told(tmp_path, capsys):
    given = settings(groups={"g": {"values": {"Łódź": "Central"}}})
    (tmp_path / "polish.yaml").write_bytes(yaml.safe_dump(given, allow_unicode=True).encode("cp1250"))
    log = save(tmp_path / "log.csv", "utf-8", g="Łódź")
    assert main(["audit", str(log), "-c", str(tmp_path / "polish.yaml"), "--out", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().err.count(f"warning: polish.yaml: {ASSUMED}") == 1
