"""The shorter way through a large CSV file ends in the same cells, lines and errors as the way that any file takes."""

import random
from pathlib import Path

import pytest

from empath_audit.errors import DataError
from empath_audit.ingest.formats import delimited
from empath_audit.ingest.formats.large import splitter
from empath_audit.ingest.formats.view import discard_copies

NAMES = ["id", "sex", "note", "score", "human"]
ROWS = [f"C{n},{'FM'[n % 2]},n{n},0.{n},{n % 3 % 2}" for n in range(200)]

#: The shorter way takes a file with any of these lines.
TAKEN = [
    "C,,,,",
    "C, F ,x ,\t0.5,1",
    "C,F\t,\u00a0, ,1",
    "C,Zoë\u00a0,\ufeffx,NA,null",
    "C,\x01,\x01,\x01,\x01",
    '"C","F","a,b","","1"',
    'C,"""","say ""no""", ,1',
    "C,\\,#,'a,1",
    "id,sex,note,score,1",
]
DECLINED = [
    *(",,,,", " , ,\t,,", "\u00a0,\u00a0,\u00a0,\u00a0,\u00a0", '"","","","",""', " "),
    *("id,sex,note,score,human", "ID,SEX,NOTE,SCORE, HUMAN", "id,sex,note,score,\ufeffhuman"),
    *("human,sex,note,score,id", "C,F,x,0.5", "C,F,x,0.5,1,", "C,F,x,0.5,1,2", "C,F,x\0,0.5,1"),
    *('C,F,"two\nlines",0.5,1', 'C,F,"a"b,0.5,1', 'C,F,5" nail,0.5,1', 'C,F, "a,b",0.5,1', 'C,F,"open,0.5,1'),
    *("C,F,x,0.5,1\rD,F,x,0.5,1", "C,F,x,0.5,1\r\rD,F,x,0.5,1\n", "\nC,F,x,0.5,1"),
]


@pytest.fixture
def both(read, cells, monkeypatch, tmp_path):
    """Holds the two ways equal on some content, and says whether the shorter one took it."""
    monkeypatch.setattr(splitter, "_CHUNK_BYTES", 1_000)
    monkeypatch.setattr(splitter, "_RECURS", 3)

    def outcome(content, large_from, expected, options):
        monkeypatch.setattr(delimited, "_LARGE_BYTES", large_from)
        try:
            table = read(content, expected, only=True, **options)
        except DataError as error:
            return str(error)
        lines = table.lines(range(1, table.rows + 1))
        return cells(table), table.columns, lines, table.malformed, table.warnings, table.header, table.ambiguous

    def both(content, expected=NAMES, **options):
        discard_copies(tmp_path / "scratch")
        assert outcome(content, 0, expected, options) == outcome(content, 10**9, expected, options)
        return any((tmp_path / "scratch").iterdir())

    return both


def log(rows, end="\n"):
    return end.join([",".join(NAMES), *rows])


@pytest.mark.parametrize("line", TAKEN + DECLINED)
def test_an_odd_line_is_read_alike_in_the_middle_and_at_the_very_end(both, line):
    assert both(log([*ROWS[:120], line, *ROWS[120:]]) + "\n") == (line in TAKEN)
    assert both(log([*ROWS, line])) == (line in TAKEN)


@pytest.mark.parametrize("seed", range(8))
def test_mixed_odd_lines_are_read_alike_in_any_dialect(both, seed):
    rng = random.Random(seed)
    rows = ROWS + rng.choices(TAKEN, k=30) + rng.choices(DECLINED, k=seed % 2)
    rng.shuffle(rows)
    end = rng.choice(["\n", "\r\n"])
    content = rng.choice(["", f"Export{end}{end}"]) + log(rows, end) + end * rng.randrange(3)
    delimiter = ",;\t|"[seed // 2]
    content = (content.replace("\t", "") if delimiter == "\t" else content).replace(",", delimiter)
    assert both(content, ["id", *rng.sample(NAMES[1:], 2)]) == (seed % 2 == 0)


def test_other_encodings_and_line_ends_are_read_alike(both):
    text = log([*ROWS, "C,Zoë,x,0.5,1"], "\r\n")
    assert both(text)
    assert both(text.encode("utf-8-sig"))
    assert both(text.encode("utf-16"))
    assert both("\n".join(ROWS), header=tuple(NAMES))
    assert not both(text + "\nD,F,x,0.5,1")
    assert not both(text.encode() + b"\r\nD,F,\xff,0.5,1", ["id", "human"])


def test_a_repeated_name_and_an_empty_column_are_read_alike(both):
    assert both("id,sex,sex,note\n" + "".join(f"C{n},F,{'FM'[n == 199]},\n" for n in range(200)))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_no_fault_of_the_file(read, monkeypatch, tmp_path):
    """A DataError would block it, and a blocked file is not read again until it changes."""
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    (tmp_path / "scratch").mkdir()
    (tmp_path / "scratch/log.cells.parquet").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        read(log(ROWS), NAMES)
