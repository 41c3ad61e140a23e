"""The standing proposal of an alternative, from the cases of the trailing window."""

from dataclasses import replace

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.search import search_alternatives
from empath_audit.periods import Window
from empath_audit.proposals.alternative.policy import body_of
from empath_audit.proposals.proposal import Proposal
from empath_audit.reports.alternatives import section, tables
from empath_audit.reports.alternatives.charts import panels
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated, select_window

TITLE = section.TITLE
_REPEATED = (
    "The search runs again whenever cases arrive, on much the same cases. A pass on one night among many failures "
    "may be chance."
)


def propose(warehouse: Warehouse, window: Window, *, pending: bool) -> Proposal:
    """The disagreement data set has no factors or challengers, so the window's judgements are selected again."""
    settings = warehouse.settings
    selected = select_window(warehouse, window, find_all_repeated(warehouse))
    design = replace(selected.design, outcomes_pending=pending)
    record = search_alternatives(warehouse.con, settings, design, selected.factors, selected.features)
    assert record is not None
    sentence = f"{wording.sentence(record)} {record.remedy}".strip()
    if not record.candidates:
        return Proposal("alternative", TITLE, sentence, figures=wording.as_data(record))
    evidence = [
        *tables.of_test(record),
        *tables.of_inputs(record),
        tables.of_candidates(record),
        tables.of_parts(record),
    ]
    return Proposal(
        "alternative",
        TITLE,
        sentence,
        body_of(record.rule, settings) if record.rule else None,
        [*wording.warnings(record), *[_REPEATED] * bool(record.rule)],
        [table.as_text() for table in evidence],
        [{"title": panel.title, "svg": panel.svg, "alt": panel.alt} for panel in panels(record)],
        wording.as_data(record),
    )
