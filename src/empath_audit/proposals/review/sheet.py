"""The review queue as a spreadsheet, on its way out."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import trail
from empath_audit.proposals.review.inbox import (
    CANNOT_TELL,
    WHY,
    Case,
    blinded,
    is_sampled,
    open_inbox,
    read_queue,
    read_reviewed,
)
from empath_audit.proposals.review.ratings import asked, rating_columns
from empath_audit.proposals.review.sample_note import ARE_LABELS, HOW_TO_LABEL
from empath_audit.settings.model import Settings
from empath_audit.warehouse.answers.form import scales_asked

PREFIX = "item-"  # so that no spreadsheet takes an item for a number
COLUMNS = ("item", "verdict")
#: The last column. It names the sheet and repeats the item, so it tells a row's age and whether its cells were parted.
CHECK = "item check"
_SEEN = "The model's verdict has been shown. From anyone who could have seen it, an answer is not a label."


def check_of(sheet: str, item: str) -> str:
    return f"sheet-{sheet}-{item[:8]}"


def cases_to_send(settings: Settings, *, reviewed: bool) -> list[Case]:
    if cases := read_reviewed(settings) if reviewed else read_queue(settings):
        return cases
    if reviewed:
        raise DataError("No reviewed case is listed. Each `empath run` lists them, also after an erasure.")
    raise DataError("No case is waiting for review. Each `empath run` writes the queue, also after an erasure.")


def send_sheet(
    settings: Settings, cases: Sequence[Case], *, blind: bool, ids: Mapping[str, str] | None = None
) -> bytes:
    """The workbook, once it is on record. `ids` holds the log's own id for each keyed one that was looked up.

    A sample to label is always blind.
    """
    labelling = any(map(is_sampled, cases))
    blind = blind or labelling
    with open_inbox(settings) as inbox:
        inbox.offer(cases)
        inbox.reveal([] if blind else cases)
        sheet, seen = inbox.new_sheet(), inbox.ever_shown(cases if labelling else [])
    shown = blinded(settings, cases) if blind else cases
    rows = [
        _row(settings, case, ids) | {"note": _SEEN * (case["case_id"] in seen), CHECK: check_of(sheet, case["item"])}
        for case in shown
    ]
    looked_up = {} if ids is None else {"ids_looked_up": len(ids)}
    trail.record(settings, "export", format="review", blind=blind, rows=len(cases), **looked_up)
    return _workbook(settings, rows, blind, labelling=labelling)


def check_target(settings: Settings, path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise SettingsError(f"{path} cannot hold the queue. Name a file that ends in .xlsx.")
    if path.exists():
        raise SettingsError(f"{path} exists, and may hold someone's verdicts. Name a new file.")
    for name, folder in {"output folder": settings.output, "workspace": settings.workspace}.items():
        if path.resolve().is_relative_to(settings.resolve(folder).resolve()):
            raise SettingsError(f"{path} would lie in the {name}, which is no place for it. Name a file elsewhere.")


def _row(settings: Settings, case: Case, ids: Mapping[str, str] | None) -> dict[str, Any]:
    row = {"item": PREFIX + case["item"], "verdict": "", **dict.fromkeys(rating_columns(settings), "")}
    row["case"] = case["case_id"]
    if ids is not None:
        row["id in the log"] = ids.get(case["case_id"], "(not found)")
    row["day"] = str(case["day"] or "")
    for kind in ("feature", "group"):
        row |= {f"{kind}: {fact['name']}": fact["value"] for fact in case[f"{kind}s"] or ()}
    row["case text"] = case["text"]
    if "why" not in case:
        return row
    terms = "\n".join(f"{term['name']}: {term['value']:+.2f}" for term in case["contributions"] or ())
    return row | {
        "person's decision": case["human"],
        "model's decision": case["model"],
        "model's score": case["model_score"],
        "model's rationale, as logged": case["rationale"],
        f"correction model's contributions (log-odds of {settings.positive_name})": terms,
        "patterns": "\n".join(case["patterns"] or ()),
        "why it was queued": WHY[case["why"]],
    }


def _workbook(settings: Settings, rows: Sequence[dict[str, Any]], blind: bool, *, labelling: bool) -> bytes:
    scales, entries = scales_asked(settings), ["verdict", *rating_columns(settings)]
    filled = (name for row in rows for name, value in row.items() if value not in (None, "") or name in entries)
    columns = sorted(dict.fromkeys(filled), key=lambda name: name == CHECK)
    choices, stream = [*([asked(*own) for own in scales.items()] or settings.class_names), CANNOT_TELL], io.BytesIO()
    guide = [
        f"{'Blind review' if blind else 'Review'} of {settings.system}{' (synthetic data)' * settings.synthetic}",
        *[ARE_LABELS, HOW_TO_LABEL] * labelling,
        "Sort whole rows, and leave blank what you have not judged. Do not edit the item, the case or the last column.",
        "Save it as .xlsx, .ods or CSV. Upload it, or send it back for: empath review --in FILE --by NAME",
        f"Give a number under {'each rating' if len(scales) > 1 else 'verdict'}, or “{CANNOT_TELL}” under verdict:"
        if scales
        else "In the second column, give the decision that you hold to be right. It is one of:",
    ]
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        look = {"valign": "top", "text_wrap": True, "num_format": "@", "quote_prefix": True}
        plain, entry = book.add_format(look), book.add_format(look | {"bg_color": "#fdf6e1", "border": 4})
        heading = book.add_format(look | {"bold": True, "bg_color": "#f3f5f8", "bottom": 1})
        queue, notes = book.add_worksheet("Queue"), book.add_worksheet("Guide")
        for at, name in enumerate(columns):
            values = [row.get(name) for row in rows]
            queue.set_column(at, at, min(60, max(14, *(len(str(value)) + 2 for value in values))))
            queue.write_string(0, at, name, heading)
            for number, value in enumerate(values, 1):
                if isinstance(value, float):
                    queue.write_number(number, at, value)
                elif value:
                    queue.write_string(number, at, value, plain)  # never a formula or a link, however it starts
                else:
                    queue.write_blank(number, at, None, entry if name in entries else plain)
        queue.freeze_panes(1, len(COLUMNS))
        queue.autofilter(0, 0, len(rows), len(columns) - 1)
        source = f"=Guide!$A${len(guide) + 1}:$A${len(guide) + len(choices)}"
        if not scales:
            queue.data_validation(1, 1, len(rows), 1, {"validate": "list", "source": source, "error_type": "warning"})
        notes.set_column(0, 0, 100)
        for number, line in enumerate([*guide, *choices]):
            notes.write_string(number, 0, line, plain if number else heading)
    return stream.getvalue()
