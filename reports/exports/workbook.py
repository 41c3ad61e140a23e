"""A document's tables as a workbook. Numbers are numbers, and text is never read as a formula or a link."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import xlsxwriter

from empath_audit.prose import MINUS
from empath_audit.reports.exports.document import Document, cover

LONGEST_TEXT = 32_767  # that a cell can hold

_NUMBER = re.compile(r"\(?([+-]?\d[\d,]*(?:\.(\d+))?)(%| points)?\)?†?")
_BESIDE = {"ci_low": "95% low", "ci_high": "95% high", "n": "n"}
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 13, "text_wrap": False},
    "line": {"text_wrap": False},
    "alarm": {"bold": True, "font_color": "#9c2a12", "text_wrap": False},
    "heading": {"bold": True, "bg_color": "#f3f5f8", "bottom": 1},
    "withheld": {"bg_color": "#39424e", "font_color": "#ffffff", "align": "right"},
    "undefined": {"italic": True, "font_color": "#566170", "align": "right"},
    "small_sample": {"italic": True},
    "breach": {"bold": True, "font_color": "#9c2a12"},
}


class Entry(NamedTuple):
    value: str | float | None
    look: str = ""
    number_format: str = "General"


Rows = list[list[Entry]]


def workbook(document: Document) -> bytes:
    front, stream = cover(document), io.BytesIO()
    stamps = " ".join(lead for lead, _ in front["notices"])
    tables = [(section["title"], table) for section in document["sections"] for table in _tables(section["blocks"])]
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"title": document["title"], "created": datetime.fromisoformat(document["made_on"])})

        @cache
        def style(look: str, number_format: str) -> Any:
            return book.add_format(
                {"valign": "top", "text_wrap": True, "num_format": number_format} | _LOOKS.get(look, {})
            )

        def sheet(name: str, title: str, rows: Rows, widths: Sequence[int]) -> None:
            page = book.add_worksheet(name)
            page.set_header(f"&C{stamps}")
            page.set_landscape()
            page.fit_to_pages(1, 0)
            for column, width in enumerate(widths):
                page.set_column(column, column, width)
            for row, entries in enumerate([[Entry(title, "title")], [Entry(stamps, "alarm")], *rows]):
                for column, (value, look, number_format) in enumerate(entries):
                    if isinstance(value, int | float):
                        page.write_number(row, column, value, style(look, number_format))
                    elif value:
                        page.write_string(row, column, _fitted(value), style(look, number_format))

        about = [("System", document["system"]), *front["facts"], *front["notices"], ("Standing", document["standing"])]
        about += [
            (f"Table {number}", f"{where}: {table['caption']}") for number, (where, table) in enumerate(tables, 1)
        ]
        sheet("About", document["title"], [[Entry(name), Entry(text)] for name, text in about], [26, 100])
        sheet("Declarations", "Declared by the organisation, not checked", _declarations(document), [26, 32, 100])
        for number, (_, table) in enumerate(tables, 1):
            rows = _table(table)
            widths = [max(_width(entry) for entry in column) for column in zip(*rows, strict=True)]
            notes = [[Entry(note, "line")] for note in ("", *table["notes"])]
            sheet(f"Table {number}", table["caption"], rows + notes, widths)
    return stream.getvalue()


def _fitted(text: str) -> str:
    """XlsxWriter takes text in <r> tags for markup of its own, and cuts long text without a word."""
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 50]}… (cut: the JSON has it all)"


def _width(entry: Entry) -> int:
    return min(60, max(14, len(entry.value) + 2)) if isinstance(entry.value, str) and entry.look != "heading" else 14


def _tables(blocks: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for block in blocks:
        yield from [block] if block["kind"] == "table" else block.get("tables", ())


def _declarations(document: Document) -> Rows:
    blocks = {b["key"]: b for section in document["sections"] for b in section["blocks"] if b["kind"] == "declared"}
    return [
        [Entry(name, "heading") for name in ("Key", "Declaration", "Answer")],
        *(
            [Entry(key), Entry(block["label"]), Entry(block["text"]) if block["text"] else Entry("MISSING", "alarm")]
            for key, block in blocks.items()
        ),
    ]


def _table(table: dict[str, Any]) -> Rows:
    """What stands in small print under a figure gets columns of its own."""
    columns: Rows = []
    for index, heading in enumerate(table["columns"]):
        cells = [row[index] for row in table["rows"]]
        columns.append([Entry(heading, "heading"), *(_entry(cell) for cell in cells)])
        for part, name in _BESIDE.items():
            entries = [_entry(cell, part) for cell in cells]
            if any(entry.value is not None for entry in entries) and not (part == "n" and "n" in table["columns"]):
                columns.append([Entry(f"{heading}: {name}", "heading"), *entries])
        remarks = [_remarks(cell) for cell in cells]
        if any(remarks):
            columns.append([Entry(f"{heading}: notes", "heading"), *map(Entry, remarks)])
    return [list(row) for row in zip(*columns, strict=True)]


def _remarks(cell: dict[str, Any]) -> str:
    numbers = re.compile(".*\xa0(to|=)\xa0.*" if "figure" in cell else "$^")  # the interval and n have their columns
    observed = ["observed outcomes only"] * (cell["state"] != "text" and cell["text"].endswith("†"))
    return "; ".join([*(detail for detail in cell["details"] if not numbers.fullmatch(detail)), *observed])


def _entry(cell: dict[str, Any], part: str = "value") -> Entry:
    """A group named `007` stays text. A figure has full precision, and any other number the digits that it shows."""
    shown = None if cell["state"] == "text" else _NUMBER.fullmatch(cell["text"].replace(MINUS, "-"))
    if not shown:
        return Entry(cell["text"] if part == "value" else None, cell["state"])
    digits, decimals, unit = shown[1].replace(",", ""), shown[2] or "", shown[3] or ""
    number_format = "#,##0" + f".{'0' * len(decimals)}" * bool(decimals) + {" points": '" points"'}.get(unit, unit)
    if "figure" not in cell:
        value = float(digits + "e-2" * (unit == "%")) if part == "value" else None
        return Entry(value, cell["state"], number_format)
    value = cell["figure"][part]
    if part == "n" or value is None:
        return Entry(value, number_format="#,##0")
    if not decimals and part != "value":  # the interval of an exact 0 or 1
        number_format = number_format.replace("##0", "##0.0" if unit else "##0.000")
    return Entry(value * (100 if unit == " points" else 1), cell["state"] * (part == "value"), number_format)
