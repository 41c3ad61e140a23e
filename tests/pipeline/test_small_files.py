"""Small files that are staged and stored together come out just as each does alone."""

import gzip
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit.ingest.connectors.registry import fetch, find_parts
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.staging.joint import gating, together
from empath_audit.ingest.staging.parse import Parser
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.tombstones import Tombstones
from empath_audit.pipeline import intake, steps
from empath_audit.pipeline.one_off import audit_once
from empath_audit.settings.load import load_settings
from empath_audit.warehouse import promote
from empath_audit.warehouse.store import open_for_writing
from support.logs import full_settings, random_log, write_settings
from support.nights import Project

ROWS = 20
LOG = random_log(60 * ROWS)
PIECES = list(LOG.iter_slices(ROWS))
TABLES = ("loads", "validations", "decisions_versions", "outcomes_versions", "set_aside", "retirements")


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pl.DataFrame):
        {".csv": content.write_csv, ".parquet": content.write_parquet, ".jsonl": content.write_ndjson}[path.suffix](
            path
        )
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def with_first(rows, **cells):
    return rows.with_columns(rows[name].cast(pl.String).scatter(0, cell) for name, cell in cells.items())


def dated(rows, first, others):
    return with_first(rows.with_columns(decided=pl.lit(others)), decided=first)


def compare(folder, files, columns=None, erased=(), **top):
    """The files that were staged together, each of which is held against what it gives alone."""
    for name, content in files.items():
        put(folder / "logs" / name, content)
    settings = load_settings(write_settings(folder, full_settings(columns, **top)))
    parts = [fetch(part, folder) for part in find_parts(["logs"], folder)]
    with Stager(settings, "decisions", b"k" * 32, folder / "scratch", Tombstones(entries=frozenset(erased))) as stager:
        joint = together.stage_together(stager, parts)
        for part in (part for part in parts if part.label in joint):
            one, alone = joint[part.label], stager.part(part)
            assert replace(one, member=None, rows_path=alone.rows_path, set_aside_path=alone.set_aside_path) == alone
            aside = pl.read_parquet(alone.set_aside_path)
            assert_frame_equal(pl.read_parquet(one.set_aside_path) if one.set_aside_path else aside.clear(), aside)
            rows = pl.read_parquet(one.rows_path).with_columns(pl.col("_position") - (one.member << 32))
            rows = rows.filter(pl.col("_position").is_between(0, 1 << 31)).sort("_position")
            assert rows.equals(pl.read_parquet(alone.rows_path).sort("_position"))
    return {label.removeprefix("logs/") for label in joint}


@pytest.fixture
def in_pairs(monkeypatch):
    monkeypatch.setattr(gating, "FEWEST", 2)


def test_each_file_keeps_its_own_order_of_dates_and_decimal_mark(tmp_path, in_pairs):
    """02/03 and 1,250 are read by what else their own file holds, and are refused where that settles nothing."""
    rows = PIECES[0].with_columns(score=pl.lit("1,250"))
    day, month = dated(rows, "13/03/2026", "02/03/2026"), dated(rows, "03/13/2026", "02/03/2026")
    kinds = {
        "day-comma": with_first(day, score="0,5"),
        "day-point": with_first(day, score="0.5"),
        "month-comma": with_first(month, score="0,5"),
        "open-date": with_first(dated(rows, "04/03/2026", "02/03/2026"), score="0,5"),
        "open-mark": day,
    }
    files = {f"{name}-{n}.csv": own for name, own in kinds.items() for n in (1, 2)}
    joint = compare(tmp_path, files, {"score": {"name": "score", "range": [0, 2000]}})
    assert joint == {name for name in files if not name.startswith("open")}


def test_a_file_that_is_irregular_or_earns_a_warning_is_left_alone(tmp_path, in_pairs):
    text = PIECES[0].drop("age").write_csv()
    header, first, *_ = text.splitlines(keepends=True)
    plain = {f"a{n}.csv": text for n in range(3)} | {
        "a3.csv.gz": gzip.compress(text.encode()),
        "a4.csv": "\ufeff" + text,
    }
    plain |= {f"windows{n}.csv": text.replace("\n", "\r\n") for n in range(2)}
    odd = {
        "blank-row.csv": text.replace(first, f"{first},,,,,,,\n"),
        "cut.csv": text[:-2] + "Fem",
        "header-again.csv": text.replace(first, first + header),
        "latin.csv": text.replace(",F\n", ",Fé\n").encode("cp1252"),
        "open-quote.csv": text[:-2] + '"F\n',
        "short-row.csv": text.replace(first, "x,y\n"),
        "total.csv": f"{text}Total,,,,,20,,\n",
    }
    assert compare(tmp_path, plain | odd) >= {"a0.csv", "a3.csv.gz", "windows0.csv"}
    assert compare(tmp_path / "ends", {"1.csv": text[:-1], "2.csv": text[:-1] + "\n\n"}) == {"1.csv", "2.csv"}
    assert not compare(tmp_path / "odd", odd | {f"again-{name}": own for name, own in odd.items()})
    rounded = with_first(PIECES[0], id="1.23E+17")
    assert not compare(tmp_path / "ids", {"1.csv": rounded, "2.csv": rounded})


@pytest.mark.parametrize(
    ("name", "columns", "top"),
    [
        ("{}.jsonl", {"case_id": {"name": "id", "keyed": True}}, {"key": ["case_id", "reviewer"]}),
        ("area={0}/{0}.parquet", {"case_id": None, "decided_at": None, "count": "age"}, {"groups": ["sex", "area"]}),
        ("{}.csv", {"weight": "age", "outcome": "absent"}, {"timezone": "Asia/Tokyo"}),
    ],
)
def test_other_formats_and_settings(tmp_path, in_pairs, name, columns, top):
    files = {name.format(n): with_first(PIECES[n][n:], score=score) for n, score in enumerate(["7", "0.5"])}
    assert compare(tmp_path, files, columns, max_bad_share=0.5, **top) == set(files)


def test_bad_and_expired_rows_count_against_their_own_file(tmp_path, in_pairs):
    files = {
        "1.csv": PIECES[0],
        "2.csv": with_first(PIECES[1], human="perhaps", id=None).reverse(),
        "3.csv": with_first(PIECES[2], model="later"),
        "blocked.csv": pl.concat([with_first(half, model="later") for half in PIECES[3].iter_slices(10)]),
        "repeats.csv": pl.concat([PIECES[4], PIECES[4][:1]]),
    }
    files["1.csv"] = with_first(files["1.csv"], decided="2020-01-01T00:00:00")
    joint = compare(tmp_path, files, erased=[("before", "2025-01-01")], max_bad_share=0.05)
    assert joint == {"1.csv", "2.csv", "3.csv"}
    unquotable = {"4.csv": with_first(PIECES[5], model="x" * 50), "5.csv": PIECES[6]}
    assert compare(tmp_path / "long", files | unquotable, max_bad_share=0.05) == {"1.csv", "5.csv"}


def test_files_with_no_header_share_a_scan_only_with_those_that_end_their_lines_alike(tmp_path, in_pairs):
    ends = enumerate(["\n", "\r\n"] * 2)
    files = {f"{n}.csv": PIECES[n].write_csv(include_header=False, line_terminator=end) for n, end in ends}
    assert compare(tmp_path, files, sources={"decisions": {"path": "logs", "header": LOG.columns}}) == set(files)


def test_nan_in_parquet_is_blank(tmp_path, in_pairs):
    rows = PIECES[0].with_columns(sex=pl.Series([1.0, float("nan")] * (ROWS // 2)))
    assert len(compare(tmp_path, {"1.parquet": rows, "2.parquet": rows})) == 2


def test_a_file_that_changes_meanwhile_is_left_alone(tmp_path, in_pairs, monkeypatch):
    write = Parser.write

    def write_after_a_change(parser, target):
        monkeypatch.setattr(Parser, "write", write)
        put(tmp_path / "logs/0.parquet", PIECES[0][5:])
        write(parser, target)

    monkeypatch.setattr(Parser, "write", write_after_a_change)
    assert compare(tmp_path, {f"{n}.parquet": PIECES[n] for n in range(4)}) == {"2.parquet", "3.parquet"}


@pytest.fixture
def mixed(tmp_path, monkeypatch):
    monkeypatch.setattr(gating, "FEWEST", 2)
    monkeypatch.setattr(steps, "FEW_FILES", 2)
    monkeypatch.setattr(intake.loading, "FEW_FILES", 2)
    sources = {"decisions": {"path": "logs"}, "outcomes": {"path": "outcomes"}}
    project = Project(tmp_path, sources=sources, groups=["sex", "area"], max_bad_share=0.2)
    own = [piece.drop("outcome").with_columns(area=pl.lit("north")) for piece in PIECES]
    files = {
        "01.csv": own[1],
        "02.csv": pl.concat([own[2], own[1][:3].with_columns(human=pl.lit("approve"))]),  # keys of another file
        "03.csv": with_first(own[3], human="perhaps"),
        "04.csv": own[4].with_columns(human=pl.lit("perhaps")),
        "05.csv": own[5].clear(),
        "06.csv": own[6].select(reversed(own[6].columns)),
        "07.csv": own[7].with_columns(pl.col("score").cast(pl.String).str.replace(".", ",", literal=True)),
        "08.csv": dated(own[8], "13/01/2026", "02/01/2026"),
        "09.csv": pl.concat([own[9], own[9][:1]]),
        "10.csv": own[10],
        "11.csv": own[10],
        "area=east/12.parquet": own[12].drop("area"),
        "area=west/13.parquet": own[13].drop("area"),
    }
    for name, rows in files.items():
        put(tmp_path / "logs" / name, rows)
    for n in (1, 2, 12):
        put(tmp_path / "outcomes" / f"{n}.csv", PIECES[n].select("id", "outcome"))
    return project


def load(project):
    """The files that were staged together, and the tables."""
    settings = load_settings(project.config)
    with open_for_writing(settings) as warehouse:
        prints = fingerprints_of(settings).by_kind
        staged = [item for kind in prints for item in intake.load(warehouse, kind, prints[kind], steps.Steps())[0]]
        columns = "columns(lambda name: name not in ('loaded_at', 'run'))"
        tables = {name: warehouse.con.sql(f"select {columns} from {name} order by all").fetchall() for name in TABLES}
    return {item.source for item in staged if item.member is not None}, tables


@pytest.mark.slow
def test_the_warehouse_is_the_same_after_a_crash_and_after_files_are_sent_again(mixed, monkeypatch):
    store, lone = promote.store_results, Project(mixed.folder / "lone")
    sources = {kind: {"path": f"../{own['path']}"} for kind, own in mixed.given["sources"].items()}
    joint = Project(mixed.folder / "joint")
    for project in (joint, lone):
        project.configure(sources=sources, groups=["sex", "area"], max_bad_share=0.2)
    monkeypatch.setattr("empath_audit.ingest.staging.parse.pseudonym", lambda _, reviewer: reviewer.upper())

    def crash(warehouse, loads):
        if len(loads) > 1 and min(loads) > 1:
            raise KeyboardInterrupt
        store(warehouse, loads)

    def load_alone():
        with monkeypatch.context() as patch:
            patch.setattr(gating, "FEWEST", 100)
            return load(lone)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(promote, "store_results", crash)
        load(joint)
    shared, tables = load(joint)
    assert len(shared) == 7 and load_alone() == (set(), tables)

    for name in ("01.csv", "03.csv", "10.csv"):
        rows = pl.read_csv(mixed.folder / "logs" / name)
        put(
            mixed.folder / "logs" / name,
            with_first(rows[2:], sex="X", model="later" if name == "01.csv" else "approve"),
        )
    shared, tables = load(joint)
    assert len(shared) == 3 and tables["retirements"] and load_alone() == (set(), tables)


def test_a_one_off_audit_is_the_same(mixed, monkeypatch):
    def written(name):
        audit_once(load_settings(mixed.config)).write(mixed.folder / name)
        return {path.name: path.read_bytes() for path in (mixed.folder / name).iterdir()}

    stage, alone = Stager.part, []
    monkeypatch.setattr(Stager, "part", lambda stager, part: alone.append(part.label) or stage(stager, part))
    joint = written("joint")
    assert alone == [f"logs/0{n}.csv" for n in range(4, 10)]
    monkeypatch.setattr(gating, "FEWEST", 100)
    assert {"metrics.csv", "quarantine.csv", "manifest.json"} <= joint.keys() and written("lone") == joint
