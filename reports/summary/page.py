"""The first page as plain data, from which the report and every export lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from empath_audit.prose import counted
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.bars import bar_panel
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding, rank
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.picture import Picture
from empath_audit.reports.questions import JUDGE_QUESTIONS
from empath_audit.reports.summary.answers import answer
from empath_audit.reports.summary.pictures import figure_of, picture_of

MOST_FINDINGS = 5
_KEY = "A line on a bar is its 95% interval. People are counted at that interval's cautious end."


@dataclass(frozen=True)
class Row:
    """An answer's or a finding's words, by the name of its field, and its picture."""

    words: dict[str, str]
    panel: Panel | None


@dataclass(frozen=True)
class FirstPage:
    extent: str  # what it covers, in one line
    answers: list[Row]
    findings: list[Row]
    rest: str  # what is said of the findings that have no place on it
    key: str  # how to read it


def first_page(content: ReportInput, findings: Sequence[Finding]) -> FirstPage:
    evidence, shown = Evidence(for_claims(content)), foremost(findings)
    answers = [_row(own.published(), own.picture) for own in answer(content, findings)]
    rows = [finding_row(evidence, own) for own in shown]
    key = f"{_KEY} The period before is quoted as it then stood." if content.earlier else _KEY
    if content.rounding:
        key += " In this public version, counts are rounded, and figures come from the rounded counts."
    return FirstPage(_extent(content), answers, rows, _rest(findings, shown), key)


def _extent(content: ReportInput) -> str:
    days = " to ".join(dict.fromkeys(day.isoformat() for day in (content.first_day, content.last_day) if day))
    results, rated = content.results, content.design.ratings
    unit = "sampled " * content.design.weighted + ("case" if content.design.stages else "decision")
    size = counted(results.cases, "rated case") if rated else counted(results.judgements, unit)
    size = counted(results.cases, "case") if content.design.labelled and not rated else size
    size += f", judged on the {results.people.cases:,} that people wrote" if results.people else ""
    period = ", ".join(filter(None, (content.period, content.revision)))
    filtered = content.accounting.rows.filtered
    left_out = f"{counted(filtered, 'further row')} filtered out" if filtered else ""
    return " · ".join(filter(None, (period, "" if period else days, size, left_out)))


def foremost(findings: Sequence[Finding]) -> list[Finding]:
    """The worst that call for something. The worst on fairness is always one, so that the page says what to do."""
    open_ = [own for own in findings if rank(own.severity) <= rank("undecided")]
    fairness = [own for own in findings if own.question == "fairness"][:1]
    chosen = list(dict.fromkeys([*fairness, *open_]))[:MOST_FINDINGS]
    return [own for own in findings if own in chosen]


def finding_row(evidence: Evidence, finding: Finding) -> Row:
    words = {name: getattr(finding, name) for name in ("id", "severity", "label", "title", "action", "caution")}
    return _row(words | {"reach": _reach(evidence, finding)}, picture_of(evidence, finding))


def _row(words: dict[str, str], drawn: Picture | None) -> Row:
    return Row(words, bar_panel(drawn) if drawn else None)


def _reach(evidence: Evidence, finding: Finding) -> str:
    """The people that its interval vouches for, or else the rows behind its figure."""
    if finding.affected:
        return f"At least {finding.affected:,} {'person' if finding.affected == 1 else 'people'}"
    figure = figure_of(evidence, finding)
    unit = "sampled row" if evidence.design.weighted else "rating" if evidence.design.ratings else "decision"
    unit = (
        "label"
        if evidence.design.labelled and finding.question in JUDGE_QUESTIONS and finding.subject == "pair"
        else unit
    )
    return f"Rests on {counted(figure.n, unit)}" if figure and figure.n else ""


def _rest(findings: Sequence[Finding], shown: Sequence[Finding]) -> str:
    others = [own for own in findings if own not in shown]
    serious = sum(own.severity == "serious" for own in others)
    urgent = f", {serious:,} of them to act on now" if serious else ""
    return f"The full report has {counted(len(others), 'more finding')}{urgent}." if others else ""
