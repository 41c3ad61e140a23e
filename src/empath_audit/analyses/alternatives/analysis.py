"""The search is no row of metrics.csv, and has its own file."""

from empath_audit.analyses.alternatives import record, wording
from empath_audit.analyses.alternatives.search import search_alternatives
from empath_audit.analyses.seam import Analysis
from empath_audit.storage import json_bytes

_STORED = (
    record.SearchRecord,
    record.Tried,
    record.BeforeAfter,
    record.GroupShift,
    record.LoggedInput,
    record.CasePart,
)
_NAMES = ("Record", "Tried", "BeforeAfter", "GroupShift", "Input", "Part")

ANALYSIS = Analysis[record.SearchRecord](
    "alternatives",
    count=lambda window: search_alternatives(
        window.con, window.settings, window.design, window.factors, window.features
    ),
    stored={f"alternatives.record.{name}": kind for name, kind in zip(_NAMES, _STORED, strict=True)},
    file=(record.FILE, lambda found: json_bytes(wording.as_data(found))),
    all_texts=True,
)
