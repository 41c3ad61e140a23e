"""The report as one HTML file that needs no script, network or other file."""

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from empath_audit.reports import sections
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.summary.anchors import anchored
from empath_audit.reports.summary.chapters import MOST_WARNINGS, chapters, warnings
from empath_audit.reports.summary.page import finding_row, first_page

_QUOTED_OR_CODE = re.compile(r"(“[^”]*”|`[^`]+`)")


def render_report(content: ReportInput, findings: Sequence[Finding]) -> str:
    """The same input gives the same text."""
    evidence, claims = Evidence(content), Evidence(for_claims(content))
    (appendix, links), page = anchored(sections.build(evidence), findings), first_page(content, findings)
    told, pictured = chapters(claims, findings), {row.words["id"] for row in page.findings}
    rest = [own for chapter in told for own in chapter.findings if own.id not in pictured]
    return (
        environment()
        .get_template("report.html.jinja")
        .render(
            content=content,
            synthetic=content.synthetic,
            page=page,
            chapters=told,
            panels={own.id: finding_row(claims, own).panel for own in rest},
            warnings=warnings(content)[MOST_WARNINGS:],
            sections=appendix,
            links=links,
        )
    )


def _settings_as_code(text: str) -> Markup:
    """For our own sentences: what stands between backticks is a setting or a command, unless it is being quoted."""
    parts = enumerate(_QUOTED_OR_CODE.split(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part[1:-1]) if index % 2 and part[0] == "`" else part for index, part in parts
    )


@cache
def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader("empath_audit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters["settings_as_code"] = _settings_as_code
    return pages
