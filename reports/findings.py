"""The few things that a reader must know, worst first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from empath_audit.analyses.reweighting import sample_behind
from empath_audit.reports import public, weights
from empath_audit.reports.content import ReportInput
from empath_audit.reports.doubts import cautioned
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import ABOUT, Finding, rank
from empath_audit.reports.limits import findings as of_limits
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.questions import Question
from empath_audit.reports.ratings import origin
from empath_audit.reports.record import findings as of_log
from empath_audit.reports.registry import reports
from empath_audit.settings.model import digest

_FIRST = ("ratings", "decisions", "fairness", "oversight", "traces")
_ID_LENGTH = 12
#: These speak of a whole attribute, whichever group's figure they quote.
_OF_ALL_GROUPS = ("no_gap", "open_gap")


def find(content: ReportInput) -> list[Finding]:
    """Never empty. By severity; then faults that cast doubt on the rest, breaches, single units, people affected."""
    evidence = Evidence(for_claims(content))
    findings = _on("log", of_log.find(evidence.whole) + weights.find(evidence))
    analysed = reports(_FIRST) if content.results.judgements else []
    chosen = [report for analysis, report in analysed if not weights.is_left_out(evidence, analysis)]
    for report in chosen:
        found = [finding for finder in report.findings for finding in finder(evidence) if finding]
        found = _on(report.question, found)
        findings += _at_cutoff(evidence, found) if report.of_classes else found
    for report in chosen:
        findings = _on(report.question, report.afterwards(findings, evidence)) if report.afterwards else findings
    findings += of_limits.find(evidence)
    findings = origin.scoped(findings, evidence)
    findings = public.in_step(findings, content.pressing) if content.rounding else findings
    findings = [cautioned(finding, content.accounting.doubts) for finding in findings]
    ranked = sorted(
        identified(findings, evidence.populations),
        key=lambda own: (
            *(rank(own.severity), not own.undermines, not (own.of_limit and own.severity == "serious")),
            *(not own.unit, -own.affected, _turn(own)),
        ),
    )
    # A weighted rate times a number of sampled rows is no number of people.
    weighted = content.results.figures.filter(sample_behind(content.design) != "").select("metric", "subject")
    of_sample = set(weighted.unique().rows())
    return [
        replace(own, affected=0) if content.design.weighted or (own.metric, own.subject) in of_sample else own
        for own in ranked
    ]


def _turn(finding: Finding) -> int:
    """Among equals the true rate comes first, and that nothing was compared last."""
    return (finding.topic == "fairness_not_checked") - (finding.question == "true_rate")


def _on(question: Question, findings: list[Finding]) -> list[Finding]:
    """Whichever analysis finds a fault in the rows, it bears on whether the log can be trusted."""
    return [
        replace(own, question=own.question or ("log" if own.undermines or own.section == "rows" else question))
        for own in findings
    ]


def identified(findings: Iterable[Finding], populations: Sequence[Sequence[str]] = ()) -> Iterator[Finding]:
    """Two findings on the very same matter are told apart by their place, before any ranking.

    A gap is one finding for all who decide the same cases, and rests on the figure of whoever has the graver one. So
    it takes its id from the first of its population, unless that one has such a finding of its own.
    """
    findings, first = list(findings), {subject: own[0] for own in populations for subject in own}
    taken = set(map(_matter, findings))
    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        matter = _matter(finding)
        if finding.question == "fairness" and finding.metric and finding.subject in first and not finding.of_limit:
            shared = _matter(replace(finding, subject=first[finding.subject]))
            matter = matter if shared in taken else shared
        yield replace(finding, id=digest([*matter, seen[matter]])[:_ID_LENGTH])
        seen[matter] += 1


def _matter(finding: Finding) -> tuple[str, ...]:
    if finding.of_limit:  # whichever of its rows is the worst
        return finding.topic, finding.subject
    finding = replace(finding, group="") if finding.topic in _OF_ALL_GROUPS else finding
    return (finding.topic or finding.metric or finding.section, *(getattr(finding, name) for name in ABOUT))


def _at_cutoff(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Says, of findings that speak of decisions, what a decision is where the log holds ratings."""
    if not evidence.at_cutoff:
        return findings
    said = f"A decision here is a rating's side of the cut-off ({evidence.design.classes[1]})."
    banded = {"empathic_divergence": "The divergence is over severity bands, and accuracy is at the cut-off."}
    return [
        replace(own, sentence=f"{own.sentence} {banded.get(own.metric, said)}") if own.metric else own
        for own in findings
    ]
