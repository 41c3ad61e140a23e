"""Findings on outcomes that have not had the time to arrive."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from empath_audit.analyses.by_texts import of_people
from empath_audit.analyses.maturity.account import OutcomeAccount
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.results import FIGURES, IDENTITY
from empath_audit.metrics.selection import FEWEST_MATURE, rests_on_outcomes
from empath_audit.prose import counted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding

KEY = "maturity"


def for_claims(content: ReportInput) -> ReportInput:
    """What findings may rest on. Outcomes that are not ripe support none, so they see a log without outcomes."""
    content = _on_peoples_texts(content)
    design, results = content.design, content.results
    if not design.unripe:
        return content
    barred = [name for name, own in DEFINITIONS.items() if rests_on_outcomes(name, own)]
    figures = results.figures.filter(~pl.col("metric").is_in(barred))
    selection = results.selection if results.selection == "declared" else None
    results = replace(results, figures=figures, selection=selection)
    return replace(content, design=replace(design, has_outcome=False), results=results)


def _on_peoples_texts(content: ReportInput) -> ReportInput:
    """No claim rests on texts that a model wrote. A public version has only pooled figures, so it makes none."""
    results = content.results
    if content.protected and len(content.design.origins) > 1 and not results.whole:
        blank = {name: pl.lit(None, kind) for name, kind in FIGURES.items() if name not in IDENTITY}
        figures = results.figures.with_columns(**blank | {"status": pl.lit("withheld")})
        return replace(content, results=replace(results, figures=figures, whole=results))
    return replace(content, results=of_people(results, content.design.origins))


def on_pending(evidence: Evidence) -> str:
    account = evidence.detail(OutcomeAccount)
    seen = account.on_fall() if account.fall else "Younger cases have an outcome clearly less often than older ones."
    return (
        f"{seen} Outcomes that arrive early are not typical, so this audit draws no conclusion on accuracy or error "
        "rates, even where such a figure is past a limit."
    )


def find(evidence: Evidence) -> Iterator[Finding]:
    design, account = evidence.design, evidence.detail(OutcomeAccount)
    subject = design.leading_subject
    if design.outcomes_pending:
        action = "Set `outcome_matures_after` to the days that the slowest outcomes take to reach the log."
        if design.matures_after:
            action = "Raise `outcome_matures_after`, which must allow for the delay in reporting too, or load the rest."
        yield Finding(
            "warning",
            "Many outcomes are still to come",
            on_pending(evidence),
            action,
            KEY,
            "outcome_coverage",
            subject,
            topic="pending_outcomes",
            undermines=True,
            step="Judge who was right only once the outcomes have arrived.",
        )
    if design.few_mature and design.matures_after:
        yield Finding(
            "undecided",
            "It is too early to say who was right",
            f"Fewer than {FEWEST_MATURE} cases are at least {counted(design.matures_after, 'day')} old, so accuracy "
            "and error rates were not checked.",
            "Look again when more cases have come of age, or audit a longer period.",
            KEY,
            "mature_share",
            subject,
            question="accuracy",
            step="Look again when more cases have come of age.",
        )
    if account.doubted:
        yield Finding(
            "warning",
            "A stray date decides which outcomes count",
            account.on_strays(),
            "Correct or withdraw the latest rows if `columns.decided_at` is wrong in them, and run the audit again.",
            KEY,
            topic="stray_dates",
            undermines=True,
            step="Confirm the dates of the latest rows.",
        )


def reworded(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """Young cases lack outcomes by design, which other findings would take for a fault or for a missing column."""
    design, kept = evidence.design, []
    for finding in findings:
        if design.unripe and finding.topic == "no_outcome":
            continue
        if design.unripe and finding.metric == "agreement" and finding.section == "agreement":
            agreement = evidence.figures.get("agreement", "pair")
            cases = "referred cases" if design.automatic else "cases"
            sentence = f"People and the model agreed in {agreement.stated} of {cases}."
            kept.append(
                replace(finding, sentence=sentence, action="Judge who was right on mature outcomes only.", shared=True)
            )
        elif design.matures_after and finding.topic == "selective_outcomes":
            kept.append(_of_mature_cases(finding, evidence))
        else:
            kept.append(finding)
    return kept


def _of_mature_cases(finding: Finding, evidence: Evidence) -> Finding:
    if evidence.results.selection != "incomplete":
        young = evidence.figures.get("mature_share", evidence.design.leading_subject).point != 1
        aside = " Cases too young for an outcome count here as having none." * young
        return replace(finding, sentence=finding.sentence + aside)
    coverage = evidence.figures.get("mature_outcome_coverage", evidence.design.leading_subject)
    extent = f"only {coverage.stated}" if coverage.known else "only some"
    return replace(
        finding,
        title="Outcomes that are due are missing",
        answer="",
        sentence=f"The outcome is known for {extent} of the cases that are old enough to have one. Accuracy and error "
        "rates hold for those, and may be different for the rest.",
        action="Find out why the others have none, and load them. If they take longer, raise `outcome_matures_after`.",
        step="Find out why the others have none.",
        section=KEY,
    ).on(coverage)
