"""`empath init` on each kind of source, and on logs too large to read whole."""

import gzip
import json

import polars as pl
import pytest

import empath_audit
from empath_audit.cli import main
from empath_audit.cli.init import sample
from support.init import Cases, answer, init, proposed, questions, written

C = Cases()
LOG = pl.DataFrame(
    {"id": C.ids(), "human": C.call("deny", "allow"), "model": C.cut("deny", "allow"), "sex": C.pick("F", "M")}
)
FOUND = ({"case_id": "id", "human": "human", "model": "model"}, ["sex"])


def months(path):
    path.mkdir()
    for at, rows in enumerate(LOG.iter_slices(25)):
        rows.write_csv(path / f"month-{at}.csv")
    (path / "manifest.json").write_text('{"files": 12}')


def delta(path):
    pytest.importorskip("deltalake")
    LOG.rename({"human": "gone"}).write_delta(path)
    LOG.write_delta(path, mode="overwrite", delta_write_options={"schema_mode": "overwrite"})


def statistics(writer):
    return lambda path: getattr(pytest.importorskip("pyreadstat"), writer)(LOG.to_pandas(), str(path))


WRITERS = {
    "folder": months,
    "glob/*.csv": lambda path: months(path.parent),
    "hive": lambda path: LOG.write_parquet(path, partition_by="sex"),
    "delta": delta,
    "log.json": LOG.write_json,
    "wrapped.json": lambda path: path.write_text(json.dumps({"total": C.n, "data": LOG.to_dicts()})),
    "log.xlsx": LOG.write_excel,
    "log.sav": statistics("write_sav"),
    "log.dta": statistics("write_dta"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_each_kind_of_source_gives_a_working_audit(tmp_path, name):
    WRITERS[name](tmp_path / name)
    config = init(tmp_path / name, tmp_path / "project")
    inside = "data." if name == "wrapped.json" else ""
    assert proposed(config) == ({role: inside + column for role, column in FOUND[0].items()}, [f"{inside}sex"])
    assert empath_audit.audit(None, config).rows["accepted"] == C.n


@pytest.mark.parametrize("name", ["log.jsonl", "log.parquet"])
def test_nested_fields_get_dotted_names_and_a_list_of_reviews_gives_the_rows(tmp_path, name):
    reviews = zip(*(C.call("deny", "allow").tolist() for _ in range(2)), strict=True)
    log = pl.DataFrame(
        {
            "ticket": row["id"],
            "llm": {"choices": [{"label": row["model"]}]},
            "messages": [{"role": "user"}, {"role": "assistant"}],
            "reviews": [{"reviewer_id": at, "verdict": verdict} for at, verdict in enumerate(verdicts)],
        }
        for row, verdicts in zip(LOG.to_dicts(), reviews, strict=True)
    )
    (log.write_ndjson if name == "log.jsonl" else log.write_parquet)(tmp_path / name)
    config = init(tmp_path / name, tmp_path)
    assert written(config)["sources"]["decisions"]["records"] == "reviews"
    assert proposed(config)[0] == {
        "case_id": "ticket",
        "reviewer": "reviews.reviewer_id",
        "human": "reviews.verdict",
        "model": "llm.choices.0.label",
    }
    assert empath_audit.audit(None, config).rows["accepted"] == 2 * C.n


@pytest.mark.parametrize(("name", "separator"), [("log.csv", ","), ("log.data", " ")])
def test_a_file_with_no_header_gets_one_and_keeps_its_first_row_private(tmp_path, name, separator):
    LOG.write_csv(tmp_path / name, include_header=False, separator=separator)
    config = init(tmp_path / name, tmp_path)
    assert LOG["id"][0] not in config.read_text()
    assert "column_2, column_3" in questions(config)["human"]
    answer(config, {"classes": None, "human": "column_2", "model": "column_3"})
    assert empath_audit.audit(None, config).rows["accepted"] == C.n


LARGE = {
    "log.csv": lambda log, path: log.write_csv(path),
    "lines.csv": lambda log, path: log.with_columns(note=pl.col("note") + '\n"so",\n').write_csv(path),
    "log.csv.gz": lambda log, path: path.write_bytes(gzip.compress(log.write_csv().encode(), 1)),
    "wide.csv": lambda log, path: path.write_text(log.write_csv(), encoding="utf-16"),
    "log.jsonl": lambda log, path: log.write_ndjson(path),
    "log.json": lambda log, path: log.write_json(path),
    "wrapped.json": lambda log, path: path.write_text(f'{{"meta": {{"v": 1}}, "rows": {log.write_json()}}}'),
    "log.parquet": lambda log, path: log.write_parquet(path),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_log_is_sampled(tmp_path, monkeypatch, capsys, name):
    monkeypatch.setattr(sample, "_MOST_BYTES", 1)
    monkeypatch.setattr(sample, "MOST_ROWS", 200)
    log = LOG.with_columns(note=pl.lit("word " * 2000))
    # Where the whole file is in reach, one that is sorted by the decision must still show both classes.
    LARGE[name](log.sort("human") if name in ("log.csv", "log.jsonl", "log.parquet") else log, tmp_path / name)
    config = init(tmp_path / name, tmp_path)
    assert "in a sample of" in capsys.readouterr().out
    assert proposed(config) == FOUND and written(config)["classes"] == ["allow", "deny"]
    assert written(config)["sources"]["decisions"].get("records") == ("rows" if name == "wrapped.json" else None)


def test_exports_that_overlap_keep_their_case_id_and_are_asked_about_snapshots(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    log = LOG.with_columns(decided_on=C.days())
    log.head(200).write_csv(folder / "monday.csv")
    log.write_csv(folder / "tuesday.csv")
    config = answer(init(folder, tmp_path), {"decisions.mode": None})
    assert proposed(config)[0]["case_id"] == "id"
    assert empath_audit.audit(None, config).rows["read"] == 500


@pytest.mark.parametrize(
    ("name", "content"), [("log.csv", ""), ("log.csv", "human,model\n"), ("log.json", "[{"), ("log.csv.gz", "\x1f")]
)
def test_a_log_without_rows_is_refused_and_nothing_is_written(tmp_path, capsys, name, content):
    (tmp_path / name).write_text(content)
    assert main(["init", str(tmp_path / name), "-c", str(tmp_path / "audit.yaml")]) != 0
    assert name in capsys.readouterr().err and not (tmp_path / "audit.yaml").exists()
