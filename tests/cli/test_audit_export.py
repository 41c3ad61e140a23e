"""empath audit --export: a signed filing from one file, with no schedule."""

import json

import polars as pl
import pytest

from empath_audit.cli import main
from support.logs import random_log

FLAGS = "audit log.csv --out out --human human --model model --group sex --classes decline,approve --favourable approve"


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_log(200).select("human", "model", "sex").write_csv("log.csv")


def test_a_log_without_ids_or_dates_gives_exports_that_verify_with_the_reports_figures(tmp_path, capsys):
    assert main([*FLAGS.split(), "--export", "summary", "--export", "nyc-ll144"]) == 0
    assert (tmp_path / "out/summary/metrics.csv").read_bytes() == (tmp_path / "out/metrics.csv").read_bytes()
    counts = pl.read_csv(tmp_path / "out/nyc-ll144/counts.csv")
    women = pl.read_csv("log.csv").filter(sex="F").height
    assert set(counts.filter(category="Female")["n"]) == {women}
    assert [path.name for path in (tmp_path / ".empath").rglob("*") if path.is_file()] == ["signing.key"]

    (tmp_path / "audit.yaml").write_text("system: log\ncolumns: {human: human}")
    capsys.readouterr()
    assert main(["public-key"]) == 0
    (tmp_path / "key.pem").write_text(capsys.readouterr().out)
    for name in ("summary", "nyc-ll144"):
        assert main(["verify", f"out/{name}", "--public-key", "key.pem"]) == 0
        assert "one-off audit, so it is in no chain" in capsys.readouterr().out


@pytest.mark.slow
def test_it_replaces_its_own_earlier_export_and_nothing_else(tmp_path, capsys):
    command = [*FLAGS.split(), "--export", "summary"]
    assert main(command) == 0
    assert main([*command, "--audience", "public"]) == 0
    assert json.loads((tmp_path / "out/summary/manifest.json").read_text())["audience"] == "public"
    assert main(["verify", "out/summary"]) == 0
    (tmp_path / "out/summary/signed copy.pdf").write_text("mine")
    assert main(command) == 2
    assert "no one-off export wrote" in capsys.readouterr().err
    assert (tmp_path / "out/summary/signed copy.pdf").read_text() == "mine"


def test_an_audience_without_an_export_is_refused_since_the_report_is_not_protected(tmp_path):
    assert main([*FLAGS.split(), "--audience", "public"]) == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_rows_that_a_query_leaves_out_are_counted_on_the_first_page_and_in_the_posted_summary(tmp_path):
    source = "{path: log.csv, query: select * from log where _row > 50}"
    (tmp_path / "audit.yaml").write_text(f"system: log\nsources: {{decisions: {source}}}\ncolumns: {{human: human}}")
    assert main([*FLAGS.split(), "-c", "audit.yaml", "--export", "aia"]) == 0
    filed = json.loads((tmp_path / "out/aia/aia.json").read_text())
    assert filed["page"]["extent"].endswith("150 decisions · 50 further rows filtered out")
    assert "keeps no store of cases" in str(filed["sections"]) and "until they are erased" not in str(filed["sections"])
    assert "filtered out of the log are not counted: 50." in str(filed["sections"])
    assert main([*FLAGS.split(), "-c", "audit.yaml", "--export", "nyc-ll144", "--audience", "public"]) == 0
    assert "in no table: 50 of 200." in (tmp_path / "out/nyc-ll144/nyc-ll144.html").read_text()
