"""The sections that follow the findings, in order."""

from dataclasses import replace
from typing import Any

from empath_audit.analyses.seam import Analysis
from empath_audit.reports import weights
from empath_audit.reports.blocks import Chart, Section, Table, Text
from empath_audit.reports.blocks.omissions import lacking
from empath_audit.reports.doubts import beside
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.limits.section import section as limits
from empath_audit.reports.ratings import origin
from empath_audit.reports.record import changes, coverage, method, rows
from empath_audit.reports.registry import reports
from empath_audit.reports.seam import Builder, Report
from empath_audit.reports.summary.asked import is_of_a_judge

_FIRST = (
    *("ratings", "referral", "oversight", "fairness", "adjusted", "overrides", "funnel", "proxies", "maturity"),
    *("patterns", "traces", "scores", "thresholds", "alternatives", "challengers", "tone", "trends"),
)
_OF_A_JUDGE = ("corrected", "stand_in", "leniency")


def build(evidence: Evidence) -> list[Section]:
    """A log with no rows gets no analyses."""
    first = _OF_A_JUDGE * is_of_a_judge(evidence.design) + _FIRST
    analysed = [
        section
        for analysis, report in (reports(first) if evidence.results.judgements else ())
        if evidence.deciders or not (evidence.design.ratings and report.of_classes)
        if not weights.is_left_out(evidence, analysis)
        for section in _sections(evidence, analysis, report)
    ]
    record = (rows.section(evidence.whole), method.method(evidence), method.limits(evidence))
    return [
        *filter(None, [changes.section(evidence.whole), limits(evidence)]),
        *analysed,
        *filter(None, [weights.section(evidence)]),
        *record,
    ]


def exported(evidence: Evidence) -> list[Section]:
    """Those that the general assessments add as they are."""
    chosen = [(own, report) for own, report in reports(_FIRST) if report.exported]
    built = [part for one in chosen if not weights.is_left_out(evidence, one[0]) for part in _sections(evidence, *one)]
    return [*filter(None, [limits(evidence)]), *built, *filter(None, [weights.section(evidence)])]


def build_one(evidence: Evidence, builder: Builder) -> Section | None:
    analysis, report = next((analysis, report) for analysis, report in reports() if builder in report.sections)
    return next(iter(_sections(evidence, analysis, replace(report, sections=[builder]))), None)


def _sections(evidence: Evidence, analysis: Analysis[Any], report: Report) -> list[Section]:
    if weights.is_left_out(evidence, analysis):
        subject = weights.shown_by(analysis, report).what
        return [Section(analysis.name, subject.capitalize(), [weights.unweighted(evidence, subject)])]
    if report.left_out and not analysis.runs_on(evidence.design):
        title, what = report.left_out
        return [Section(analysis.name, title, list(filter(None, [lacking(evidence, what, *analysis.needs)])))]
    doubts = evidence.content.accounting.doubts
    built = [beside(section, doubts) for builder in report.sections if (section := builder(evidence))]
    built = [origin.beside(evidence, coverage.beside(evidence, section)) for section in built]
    return [_at_cutoff(evidence, section) for section in built] if report.of_classes else built


def _at_cutoff(evidence: Evidence, section: Section) -> Section:
    if not (evidence.at_cutoff and any(isinstance(block, Chart | Table | Text) for block in section.blocks)):
        return section
    below, above = evidence.design.classes
    said = f"In this section each rating counts as a decision between two classes: {below}, and {above}."
    return replace(section, blocks=[Text(said), *section.blocks])
