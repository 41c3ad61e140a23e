import hashlib
import json
import os
import subprocess
import sys

import polars as pl
import pytest

from empath_audit.cli import main, terminal
from support.logs import figure, full_settings, random_log, write, write_settings


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_log(400).write_csv("log.csv")


def test_help_imports_nothing_heavy():
    code = "import sys; from empath_audit.cli import build_parser as b; b().format_help(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"prefect", "great_expectations", "polars", "duckdb", "numpy", "pydantic"} & set(modules)


@pytest.mark.slow
def test_two_processes_write_the_same_bytes_and_a_true_manifest(tmp_path):
    write_settings(tmp_path, full_settings(timezone="Asia/Tokyo"))
    assert main(["audit", "log.csv", "--out", "first"]) == 0
    elsewhere = os.environ | {"TZ": "America/Lima", "PYTHONHASHSEED": "7", "POLARS_MAX_THREADS": "1"}
    command = [sys.executable, "-m", "empath_audit", "audit", "log.csv", "--out", "second"]
    done = subprocess.run(command, capture_output=True, text=True, env=elsewhere, check=True)
    assert "Report: second/report.html" in done.stdout
    assert all(line.endswith("...") for line in done.stderr.splitlines())
    manifest = json.loads((tmp_path / "second/manifest.json").read_text())
    assert manifest["inputs"][0]["sha256"] == hashlib.sha256((tmp_path / "log.csv").read_bytes()).hexdigest()
    assert set(manifest["outputs"]) == {
        "metrics.csv",
        "metrics.parquet",
        "findings.json",
        "answers.json",
        "report.html",
        "quarantine.csv",
        "patterns.json",
    }
    for name, sha256 in manifest["outputs"].items():
        assert hashlib.sha256((tmp_path / "first" / name).read_bytes()).hexdigest() == sha256
    assert not (tmp_path / ".empath").exists()


def test_flags_alone_and_fail_on_breach(tmp_path):
    biased = pl.when(sex="F").then(pl.lit("decline")).otherwise("human")
    random_log(400).with_columns(human=biased).write_csv("biased.csv")
    flags = "--human human --score score --at-least 0.5 --group sex --classes decline,approve --positive approve"
    flags += " --favourable approve --out out"
    assert main(["audit", "biased.csv", *flags.split()]) == 0
    assert main(["audit", "biased.csv", *flags.split(), "--fail-on-breach"]) == 3
    assert figure(pl.read_parquet("out/metrics.parquet"), "impact_ratio", "human", "sex", "F")["value"] == 0


@pytest.mark.slow
def test_flags_override_the_file(tmp_path):
    write_settings(tmp_path, full_settings({"model": None, "score": {"name": "score", "at_least": 0.5}}))
    assert main(["audit", "log.csv", "-c", "audit.yaml", "--above", "0.999", "--out", "out"]) == 0
    assert figure(pl.read_parquet("out/metrics.parquet"), "selection_rate", "model")["value"] < 0.01


def test_exit_status_tells_data_from_settings(tmp_path, capsys):
    write_settings(tmp_path, full_settings())
    random_log(10).with_columns(human=pl.lit("maybe")).write_csv("bad.csv")
    assert main(["audit", "bad.csv", "--out", "refused"]) == 1
    assert [path.name for path in (tmp_path / "refused").iterdir()] == ["quarantine.csv"]
    assert main(["audit", "bad.csv", "log.csv", "--out", "partly"]) == 1
    assert (tmp_path / "partly/report.html").exists()
    assert main(["audit", "absent.csv", "--out", "out"]) == 2
    assert main(["audit", "log.csv", "-c", "absent.yaml", "--out", "out"]) == 2
    assert main(["audit", "log.csv", "--out", "log.csv"]) == 2
    assert capsys.readouterr().err.count("empath: ") == 5


def test_running_out_of_memory_gets_a_message(monkeypatch, capsys):
    monkeypatch.setattr("empath_audit.pipeline.one_off.derive", lambda _: bytearray(1 << 60))
    assert main(["audit", "log.csv", "--human", "human", "--classes", "decline,approve", "--out", "out"]) == 1
    assert "ran out of memory" in capsys.readouterr().err


def test_init_proposes_roles_and_leaves_direction_to_the_user(tmp_path):
    names = {"id": "Application ID", "human": "Underwriter: Decision", "model": "aiDecision", "score": "p_repay"}
    random_log(400).rename(names).write_csv("loans 2026.csv")
    assert main(["init", "loans 2026.csv", "-c", "conf/audit.yaml"]) == 0
    config = tmp_path / "conf/audit.yaml"
    assert main(["audit", "-c", str(config), "--out", "out"]) == 2
    write(config, config.read_text().replace("# positive: CLASS", "positive: approve"))
    assert main(["audit", "-c", str(config), "--out", "out"]) == 0
    metrics = pl.read_parquet("out/metrics.parquet")
    assert {"agreement", "brier", "empathic_divergence"} <= set(metrics["metric"])
    assert set(metrics["attribute"]) == {None, "sex", "age", "sex & age", "trace:hour", "trace:day_position"}


@pytest.mark.parametrize(("flags", "rows"), [([], 24_000), (["--hiring"], 12_000), (["--judge"], 20_000)])
def test_the_demo_can_write_only_its_log(tmp_path, capsys, flags, rows):
    assert main(["demo", *flags, "--log-only", "new/log.csv"]) == 0
    assert "synthetic" in capsys.readouterr().out
    assert main(["demo", "--ratings", "--log-only", "new/log.csv"]) == main(["demo", "--log-only", "new/log.xlsx"]) == 2
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["log.csv"]
    assert pl.read_csv("new/log.csv", infer_schema=False).height == rows


def test_init_and_demo_overwrite_nothing(tmp_path):
    config = write_settings(tmp_path, full_settings())
    before = config.read_bytes()
    assert (main(["init", "log.csv"]), main(["demo", "--out", "."])) == (2, 2)
    assert config.read_bytes() == before


def test_dry_run_says_what_a_backfill_would_do_and_changes_nothing(tmp_path, capsys):
    write_settings(tmp_path, full_settings(sources={"decisions": "*.csv"}))
    before = set(tmp_path.rglob("*"))
    assert main(["backfill", "--from", "2026-01-15", "--to", "2026-02-01", "--dry-run"]) == 0
    shown = capsys.readouterr().out
    assert "log.csv" in shown and "2026-02: would be published if it has rows" in shown
    assert set(tmp_path.rglob("*")) == before
    assert main(["backfill", "--from", "2026-02-01", "--to", "2026-01-15"]) == 2


def test_an_audit_finishes_quietly_though_nobody_reads_what_it_prints(tmp_path, monkeypatch, capsys):
    write_settings(tmp_path, full_settings())
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main(["audit", "log.csv", "--out", "out"]) == 0
    assert "Broken pipe" not in capsys.readouterr().err


def test_the_terminal_gives_the_finding_that_an_answers_label_rests_on(capsys):
    answer = {"question": "Does it help?", "label": "Look into", "sentence": "Unknown.", "caution": ""}
    terminal.show_summary([answer | {"also": "Also: most refusals were automatic."}], [])
    assert "[Look into] Unknown. Also: most refusals were automatic." in capsys.readouterr().out
