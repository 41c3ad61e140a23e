"""The sizes past which a source is refused. docs/reference/inputs.md states them."""

from empath_audit.errors import DataError

MAX_COLUMNS = 2_000
MAX_ROW_BYTES = 2_000_000
MAX_WORKBOOK_BYTES = 500_000_000  # unzipped
MAX_SHEET_CELLS = 20_000_000
MAX_SHEET_TEXT = 2_000_000_000  # bytes
MAX_GZIP_BYTES, MAX_GZIP_RATIO = 500_000_000, 500  # only a file that is past both is refused
MAX_SKIPPED_ROWS = 2_000_000  # more than a spreadsheet has
HEADER_ROWS = 100  # how far down the header is looked for


def check_columns(count: int, label: str) -> None:
    if count > MAX_COLUMNS:
        raise DataError(f"{label} has more than {MAX_COLUMNS:,} columns. Export only the columns that the audit uses.")


def check_skipped_rows(skipped: int, data: int, label: str) -> None:
    """The line of each row that holds no data is kept in memory."""
    if skipped > max(MAX_SKIPPED_ROWS, 2 * data):
        raise DataError(
            f"{label} has more than {MAX_SKIPPED_ROWS:,} blank or broken rows, and few others. "
            "Check that it is the right file, and export it again."
        )


def row_too_long(label: str, line: int) -> DataError:
    return DataError(
        f"{label}, line {line}: the row is longer than {MAX_ROW_BYTES // 1_000_000} MB. "
        "Check that the file has one row on each line, and shorten or leave out very long text."
    )
