"""Findings that ask for `automatic`, and what they do to findings that would give comfort."""

from dataclasses import replace

from empath_audit.analyses.referral.undeclared import Undeclared, are_many
from empath_audit.prose import counted, share, uncapital
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding

#: The topics of the findings that the log holds unreviewed cases which the settings do not name.
_COPIED, _MODEL_ONLY = UNMARKED = ("copied_decisions", "no_human_decision")


def find(evidence: Evidence) -> list[Finding]:
    signs, agreement = evidence.detail(Undeclared), evidence.figures.get("agreement", "pair")
    found = [_copied(signs)] if signs.copied else []
    found += [_model_only(signs)] if signs.model_only else []
    return [finding.on(agreement) for finding in found]


def _copied(signs: Undeclared) -> Finding:
    edge = max(signs.copied, key=lambda own: own.edge_rows)
    return Finding(
        "warning",
        "Many human decisions may be copies of the model's",
        f"At scores of {signs.bands}, people never once differ from the model in {counted(signs.copied_rows, 'row')} "
        f"({share(signs.copied_rows, signs.compared)} of all). Right beside those scores, they differ in "
        f"{edge.edge_overrides:,} of {edge.edge_rows:,}. If no person saw those cases, agreement is overstated, and "
        "any gap in people's own decisions is diluted.",
        "Find out which cases people see, and name the others with `automatic`.",
        "rows",
        topic=_COPIED,
        undermines=True,
        step="Find out which cases people see.",
    )


def _model_only(signs: Undeclared) -> Finding:
    refused = f", and the model's decision is unfavourable in {signs.refused:,} of them" if signs.refused else ""
    return Finding(
        "warning",
        "Many cases have no human decision",
        f"{signs.model_only:,} of the {counted(signs.decided, 'case')} that the model decided "
        f"({share(signs.model_only, signs.decided)}) have no human decision{refused}. Figures on people cover only "
        "the rest, and hold for all cases only if those were picked at random.",
        "If the model's decision took effect there, set `automatic: blank`, to audit the final decision and count "
        "refusals with no person involved. If people only labelled a sample, check how it was picked.",
        "rows",
        topic=_MODEL_ONLY,
        undermines=True,
        step="Find out whether the model's decision took effect there with no person involved.",
    )


def without_comfort(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """While it is open which cases people saw, nothing is a pass: a clear finding speaks for people too, even where it
    rests on a figure of the model's."""
    why = _doubt({finding.topic for finding in findings}, evidence)
    return [_unsettled(own, why) if why and own.severity == "clear" else own for own in findings]


def _doubt(topics: set[str], evidence: Evidence) -> str:
    """A public version has no details, so there the places of the warnings, and the sizes of the figures, must tell."""
    content, design, get = evidence.content, evidence.design, evidence.figures.get
    public = content.protected and evidence.paired and not (design.automatic or design.ratings or design.labellers)
    if _COPIED in topics:
        return "Many human decisions may be copies of the model's, which would hide a difference."
    if public and any(doubt.roles == ("human",) for doubt in content.accounting.doubts):
        return "A warning that is withheld puts the human decisions in doubt."
    both, decided = get("agreement", "pair").n, get("selection_rate", "model").n or get("favourable_rate", "model").n
    few = public and not design.stages and both and decided and are_many(decided - both, decided, design)
    if few or _MODEL_ONLY in topics:
        return "People decided only some of the cases, and the log does not say how those were picked."
    return ""


def _unsettled(finding: Finding, why: str) -> Finding:
    return replace(
        finding,
        severity="note",
        title=f"Not settled for people: {uncapital(finding.title)}",
        sentence=f"{why} As the log stands: {uncapital(finding.sentence)}",
        action="Do not read this as a pass. First settle which cases people saw, and say so with `automatic`.",
        step="Do not read this as a pass. First settle which cases people saw.",
    )
