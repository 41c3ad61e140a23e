"""Input past a limit is refused under a cap on memory that reading it whole would break."""

import gzip
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from empath_audit.ingest.formats import limits
from empath_audit.ingest.staging.spellings import MAX_GROUPS, MAX_SPELLINGS
from empath_audit.settings.fields import MAX_ATTRIBUTES, MAX_CLASSES
from empath_audit.settings.scales import MAX_CONSTRUCTS, MAX_RATERS
from empath_audit.settings.sections.features import MAX_FEATURES
from empath_audit.settings.yaml import file as yaml_file

HEADER = "human,group\n"
SETTINGS = "system: s\ncolumns: {human: human}\n"
MB = 1_000_000


def text(make):
    return lambda path: path.write_text(make())


def zipped(start, piece, times):
    """A gzip file may be many joined, so a huge one costs little to make."""
    return lambda path: path.write_bytes(gzip.compress(start.encode()) + gzip.compress(piece().encode()) * times)


def workbook(fill, **edits):
    """`edits` give, for a part's name, what to write in its place."""

    def write(path):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["human", "group"])
            fill(sheet)
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, part in parts.items():
                with archive.open(name, "w") as file:
                    file.writelines(edits.get(Path(name).stem, lambda part: [part])(part))

    return write


def names(count):
    return ["human", "group", *(f"c{n}" for n in range(count - 2))]


def aliases(first):
    return f"{SETTINGS}a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(10))


CASES = {
    "small.csv": (text(lambda: HEADER + "1,a\n0,b\n"), "^read 2$"),
    "groups-at-limit.csv": (
        text(lambda: HEADER + "".join(f"1,g{n}\n" for n in range(MAX_GROUPS))),
        f"^read {MAX_GROUPS}$",
    ),
    "id-as-group.csv": (
        text(lambda: HEADER + "".join(f"1,g{n}\n" for n in range(300_000))),
        f"{MAX_GROUPS} groups.*`bins`",
    ),
    "id-as-decision.csv": (text(lambda: HEADER + "".join(f"{n},a\n" for n in range(300_000))), "2,000 different"),
    "classes.yaml": (text(lambda: f"{SETTINGS}classes: {list(range(5_000))}"), "classes: at most 50"),
    "columns-at-limit.csv": (text(lambda: ",".join(names(2_000)) + "\n" + "1," * 1_999 + "1\n"), "^read 1$"),
    "wide.csv": (text(lambda: ",".join(names(100_000)) + "\n" + ("1," * 99_999 + "1\n") * 20), "2,000 columns"),
    "wide.jsonl": (text(lambda: json.dumps(dict.fromkeys(names(100_000), 1))), "2,000 columns"),
    "ids-as-keys.jsonl": (text(lambda: "".join(f'{{"k{n}": 1}}\n' for n in range(200_000))), "2,000 columns"),
    "wide.parquet": (
        lambda path: pq.write_table(pa.table(dict.fromkeys(names(5_000), pa.array([1]))), path),
        "2,000 columns",
    ),
    "wide.xlsx": (workbook(lambda sheet: sheet.write_row(1, 0, range(16_384))), "2,000 columns"),
    "cell-at-limit.csv": (text(lambda: f"human,group,note\n1,a,{'x' * 1_999_000}\n"), "^read 1$"),
    "long-cell.csv.gz": (zipped(f"{HEADER}1,", lambda: "x" * MB, 3_000), "line 2: the row is longer than 2 MB"),
    "long-line.jsonl.gz": (zipped('{"a": "', lambda: "x" * MB, 3_000), "line 1: the row is longer than 2 MB"),
    "deep.jsonl": (text(lambda: f'{{"human": 1, "group": "a", "x": {"[" * 900_000}{"]" * 900_000}}}'), "^read 1$"),
    "expands.csv.gz": (zipped(HEADER, lambda: f"1,{'a' * 999_997}\n", 5_000), "unzips to more than 500 MB"),
    "broken-rows.csv.gz": (zipped(HEADER + "1,a\n" * 200, lambda: "x\n" * MB, 20), "2,000,000 blank or broken"),
    "blank-rows.jsonl.gz": (
        zipped('{"human": 1}\n', lambda: "\n" * MB + '{"human": 1}\n', 30),
        "2,000,000 blank or broken",
    ),
    "far-cell.xlsx": (
        workbook(
            lambda sheet: sheet.write("ZZ1000000", 1),
            sheet1=lambda part: [part.replace(b"A1:ZZ1000000", b"A1:B2")],  # as some programs misstate it
        ),
        "20,000,000 cells",
    ),
    "expands.xlsx": (workbook(lambda sheet: None, sheet1=lambda part: [part, *[b" " * MB] * 501]), "500 MB"),
    "shared-text.xlsx": (
        workbook(
            lambda sheet: sheet.write_column("A2", ["long"] * 5_000),
            sharedStrings=lambda part: [part.replace(b"long", b"x" * 3 * MB)],
        ),
        "2 GB of text",
    ),
    "large.yaml": (text(lambda: SETTINGS + "#\n" * MB), "over 1,000,000 bytes"),
    "deep.yaml": (text(lambda: f"{SETTINGS}a: {'[' * 50_000}{']' * 50_000}"), "nested over 12 levels"),
    "aliases.yaml": (text(lambda: aliases("x")), "over 100,000 values"),
    "long-aliases.yaml": (text(lambda: aliases("x" * 100_000)), "1,000,000 characters"),
    "own-alias.yaml": (text(lambda: f"{SETTINGS}a: &a [*a]"), "nested over 12 levels"),
}


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("Groups of one attribute", MAX_GROUPS),
        ("Attributes", MAX_ATTRIBUTES),
        ("Classes", MAX_CLASSES),
        ("Spellings", MAX_SPELLINGS),
        ("Features", MAX_FEATURES),
        ("Constructs", MAX_CONSTRUCTS),
        ("Columns of human decisions", MAX_RATERS),
        ("Columns of a file", limits.MAX_COLUMNS),
        ("A row of a text file", limits.MAX_ROW_BYTES // MB),
        ("Blank or broken rows", limits.MAX_SKIPPED_ROWS),
        ("A gzip file", limits.MAX_GZIP_BYTES // MB),
        ("A workbook", limits.MAX_WORKBOOK_BYTES // MB),
        ("A sheet, as rows", limits.MAX_SHEET_CELLS),
        ("A sheet's text", limits.MAX_SHEET_TEXT // 10**9),
        ("A YAML file", yaml_file.MAX_BYTES // MB),
        ("YAML nesting", yaml_file.MAX_DEPTH),
        ("YAML with its aliases", yaml_file.MAX_VALUES),
    ],
)
def test_the_docs_state_the_limit_in_force(row, value):
    page = (Path(__file__).parents[3] / "docs/reference/inputs.md").read_text(encoding="utf-8")
    assert re.search(rf"^\| {row}[^|]*\| ([\d,]+)", page, re.MULTILINE)[1] == f"{value:,}"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")
def test_each_limit_under_a_cap_on_memory(tmp_path):
    for name, (write, _) in CASES.items():
        write(tmp_path / name)
    child = [sys.executable, Path(__file__).with_name("capped.py"), tmp_path]
    done = subprocess.run(child, capture_output=True, text=True, check=False)
    print(done.stdout)  # `pytest -s` shows each time and peak
    assert done.returncode == 0, done.stderr[-2_000:]
    said = {line["file"]: line["said"] for line in map(json.loads, done.stdout.splitlines())}
    assert said.pop("the cap") == "holds"
    assert {name: said[name] for name, (_, pattern) in CASES.items() if not re.search(pattern, said[name])} == {}
