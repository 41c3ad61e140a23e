"""The report as one HTML file that needs no script, network or other file."""

from collections.abc import Sequence
from datetime import date
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from empath_audit.reports import sections
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding


def render_report(content: ReportInput, findings: Sequence[Finding]) -> str:
    """The same input gives the same text."""
    evidence = Evidence(content)
    template = environment().get_template("report.html.jinja")
    return template.render(
        content=content,
        synthetic=content.synthetic,
        facts=_facts(evidence),
        findings=findings,
        sections=sections.build(evidence),
    )


def _facts(evidence: Evidence) -> list[tuple[str, str]]:
    content = evidence.content
    days = " to ".join(dict.fromkeys(map(date.isoformat, filter(None, (content.first_day, content.last_day)))))
    period = ", ".join(filter(None, (content.period, content.revision)))
    return [
        ("Period", period or "One-off audit"),
        ("Decisions made", days or "Not dated"),
        ("Time zone", content.timezone),
        ("Cases rated", f"{content.results.cases:,}")
        if content.design.ratings
        else ("Decisions audited", f"{content.results.judgements:,}"),
        ("Positive class", evidence.positive or "Not set"),
        ("Favourable class", evidence.favourable or "Not set"),
    ]


def _settings_as_code(text: str) -> Markup:
    """For our own sentences only: what stands between backticks is the name of a setting."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)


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
