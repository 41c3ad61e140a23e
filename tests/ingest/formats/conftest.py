import pytest

from empath_audit import sql
from empath_audit.ingest.formats.files import read_file
from empath_audit.ingest.formats.table import ReadOptions


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    with sql.connect(None, scratch=tmp_path_factory.mktemp("scratch")) as connection:
        yield connection


@pytest.fixture
def read(con, tmp_path):
    """Reads a path, or saves text or bytes as `file` and reads that, into the view `log`."""

    def read(content, expected=(), *, file="log.csv", only=False, **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(
            con,
            path,
            name="log",
            label=file,
            expected=expected,
            only=only,
            options=ReadOptions(**options),
            scratch=tmp_path / "scratch",
        )

    return read


@pytest.fixture
def cells(con):
    """A table's rows without `_file` and `_row`, after checking that `_row` counts them in order."""

    def cells(table):
        rows = con.sql(f"from {table.name}").fetchall()
        assert [row[-1] for row in rows] == list(range(1, table.rows + 1))
        return [row[:-2] for row in rows]

    return cells
