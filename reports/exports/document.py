"""A filing as plain data, in the shape of filing.schema.json. Every kind of file is written from it."""

from datetime import date
from typing import Any

from pydantic_core import to_jsonable_python

from empath_audit.periods import PROVISIONAL, parse_period
from empath_audit.reports.blocks import Block, Cell, Chart, Points, Table
from empath_audit.reports.exports.filing import Dossier, Filing, labels

SCHEMA = "filing.schema.json"
SCHEMA_VERSION = 1

Document = dict[str, Any]

_AUDIENCES = {"internal": "Internal", "regulator": "Regulator", "public": "Public"}
_STANDING = (
    "The organisation that holds the log made this document from its own data. It is evidence for a "
    "reader to weigh. It does not certify that the system meets any law or standard, and it is not an outside audit."
)
#: How each thing looks, its name and its meaning.
_LEGEND = (
    ("own", "Declared", "In a blue box: the organisation's own words, which the log cannot check."),
    ("ok", "Evidence", "Figures, tables and charts outside those boxes are computed from the files that it supplied."),
    ("ok", "95% interval", "The range that the data leaves plausible. It stands under a figure, with n, its rows."),
    ("ok", "Points", "Percentage points: 30% is 10 points above 20%. For a rating, points on its scale."),
    ("small_sample", "Small sample", "Too few rows to rely on. Hollow in charts."),
    ("undefined", "undefined", "Cannot be worked out. It is not zero."),
    ("withheld", "withheld", "Known, but kept back to protect someone's privacy. It is not zero."),
)
_ROUNDED = ("ok", "Rounded", "In this public version counts are rounded, so they may not add up, and rates are close.")
_FIGURE = ("metric", "subject", "attribute", "group", "value", "ci_low", "ci_high", "n", "status", "verdict")


def document(name: str, filing: Filing, dossier: Dossier, made_on: date) -> Document:
    content = dossier.content
    missing = {block.key: block.label for block in filing.missing}
    numbered = labels(filing.sections)
    parts = {
        "$schema": SCHEMA,
        "schema_version": SCHEMA_VERSION,
        "format": name,
        "title": filing.title,
        "subtitle": filing.subtitle,
        "system": content.system,
        "organisation": dossier.declarations.organisation,
        "audience": dossier.audience,
        "period": content.period,
        "revision": content.revision,
        "first_day": content.first_day,
        "last_day": content.last_day,
        "timezone": content.timezone,
        "synthetic": content.synthetic,
        "made_on": made_on,
        "software": f"Empath Audit {content.version}",
        "standing": filing.standing or _STANDING,
        "draft": bool(missing),
        "missing": [{"key": key, "label": label} for key, label in missing.items()],
        "layout": "page" if filing.one_page else "brief" if filing.brief else "full",
        **({"disclosure": content.results.caveats[0]} if content.protected and content.results.caveats else {}),
        **({"page": filing.page} if filing.page else {}),
        "sections": [
            {
                "key": section.key,
                "title": section.title,
                "label": numbered[section.key],
                "annex": section.annex,
                "blocks": [_block(block) for block in section.blocks],
            }
            for section in filing.sections
        ],
        "data": dict(filing.data) | ({"register": dossier.register.data()} if dossier.register else {}),
    }
    plain: Document = to_jsonable_python(parts, inf_nan_mode="null")
    return plain


def cover(document: Document) -> dict[str, Any]:
    """What stands at the front of the page, the PDF and the workbook alike."""
    days = " to ".join(dict.fromkeys(filter(None, (document["first_day"], document["last_day"]))))
    if days and document["audience"] == "public":  # these are the period's ends: a log's could point to one case
        days = f"Within {days}"
    facts = [
        ("Organisation, as declared", document["organisation"] or "Not declared"),
        ("Audience", _AUDIENCES[document["audience"]]),
        ("Period", document["period"] or "All rows"),
        ("Revision", document["revision"] or "Not a published revision"),
        ("Decisions made", f"{days} ({document['timezone']})" if days else "Not dated"),
        ("Dated", _dated(document)),
        ("Made with", document["software"]),
    ]
    missing = len(document["missing"])
    lacking = "One declaration is" if missing == 1 else f"{missing} declarations are"
    listed = " The list is at the end." * (document["layout"] == "full")
    disclosure = document.get("disclosure", "").removeprefix("This is a public version. ")
    notices = [
        (document["draft"], "DRAFT.", f"{lacking} missing, so this document is not ready to file.{listed}"),
        (document["synthetic"], "Synthetic data.", "This log is made up. No person or decision in it is real."),
        (document["revision"] == PROVISIONAL, "Provisional.", "The period is still open, so figures will change."),
        (disclosure, "Public version.", disclosure),
    ]
    legend = (*_LEGEND, *[_ROUNDED] * bool(disclosure))
    return {"facts": facts, "legend": legend, "notices": [(lead, text) for applies, lead, text in notices if applies]}


def _dated(document: Document) -> str:
    """The flows give every assessment the day after its period, whenever they really make it."""
    day: str = document["made_on"]
    nominal = document["period"] and day == parse_period(document["period"]).end.isoformat()
    return f"{day}, the day after the period. It may have been made later" if nominal else day


def _block(block: Block) -> dict[str, Any]:
    own = {"kind": block.kind, **vars(block)}
    if isinstance(block, Table):
        own["rows"] = [[_cell(cell) for cell in row] for row in block.rows]
        del own["dense"]
    elif isinstance(block, Chart):
        own["tables"] = [_block(table) for table in block.tables]
    elif isinstance(block, Points):
        own["items"] = [{"lead": lead, "text": text} for lead, text in block.items]
    return own


def _cell(cell: Cell) -> dict[str, Any]:
    plain = {"text": cell.text, "details": cell.lines, "state": cell.state} | ({"mark": cell.mark} if cell.mark else {})
    if not cell.figure:
        return plain
    names = (*_FIGURE, *(name for name in ("construct", "stratum") if getattr(cell.figure, name)))
    figure = {name: getattr(cell.figure, name) for name in names}
    return plain | {"figure": figure | {"subject": cell.figure.published_subject}}
