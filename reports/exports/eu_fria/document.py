"""The fundamental rights impact assessment of the EU AI Act: Article 27(1), with evidence for Articles 14 and 26."""

from dataclasses import replace

from empath_audit.periods import PROVISIONAL
from empath_audit.prose import uncapital
from empath_audit.reports.blocks import Block, Omission, Section, Text
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.eu_fria import register, unreviewed
from empath_audit.reports.exports.eu_fria.questions import EuDeclarations
from empath_audit.reports.exports.eu_fria.risks import risks
from empath_audit.reports.exports.eu_fria.special import SpecialData
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts, annexed
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.oversight import accuracy
from empath_audit.reports.patterns.section import section as patterns

_SCOPE = (
    "This document follows points (a) to (f) of Article 27(1). It is not the AI Office's template, which Article 27(3) "
    "prescribes for notifying the authority. Whether Article 27 applies is for the deployer to decide. The assessment "
    "is owed before first use, so log evidence serves a pilot or an update under Article 27(2)."
)
_MEASURES = (
    "This point covers what is done if a risk materialises, including internal governance and complaints. The risk "
    "register gives the measure and the owner for each rated risk."
)
_LOG = (
    "This bears on Article 26(5) and (6). It shows the state of the log for this period, not how long logs are kept, "
    "nor whether the model's inputs are representative."
)


def build(dossier: Dossier) -> Filing:
    parts, answers = Parts(dossier), dossier.declarations.section(EuDeclarations)
    declared, special = parts.declared, SpecialData(parts)
    rows = risks(parts.evidence, dossier.findings, answers)
    method = declared("eu.rating_method") * bool(answers.rating_method or any(risk.begun for risk in rows))
    findings, *changes = parts.opening()
    response = declared("response_to_findings") * bool(dossier.declarations.response_to_findings)
    response += parts.register({own.id: risk.number for risk in rows for own in risk.findings})
    body = [
        Section(
            "register",
            "Results: the risk register",
            [*unreviewed.headline(parts), *special.headline(), *register.tables(parts, rows), *method],
        ),
        *changes,
        Section(
            "deployer",
            "The deployer and the system",
            [Text(_SCOPE), *declared("organisation", "owner", "model", "eu.classification", "eu.authority")],
        ),
        Section("27-1-a", "Article 27(1)(a): processes that use the system", declared("purpose", "process")),
        Section(
            "27-1-b",
            "Article 27(1)(b): period and frequency of use",
            [*declared("eu.period_of_use", "eu.frequency"), Text(_use(parts), title="Use that the log shows")],
        ),
        Section(
            "27-1-c", "Article 27(1)(c): people and groups affected", [*declared("affected_people"), *parts.groups()]
        ),
        Section(
            "27-1-d",
            "Article 27(1)(d): risks of harm",
            [
                *declared("risks", "eu.provider_information"),
                *register.in_full(rows, dossier.findings),
            ],
        ),
        *_evidence(parts),
        Section("27-1-e", "Article 27(1)(e) and Article 14: human oversight", _oversight(parts)),
        *annexed("27-1-e", "People and the model on referred cases", unreviewed.for_annex(parts)),
        Section(
            "27-1-f",
            "Article 27(1)(f): measures if risks materialise",
            [Text(_MEASURES), *response, *declared("mitigation", "recourse"), *alternatives.in_brief(parts.evidence)],
        ),
        *alternatives.annex(parts.evidence, "27-1-f"),
        Section("26", "Article 26: the deployer's duties", _duties(parts)),
        Section("privacy", "Data protection", [*declared("legal_basis", "eu.dpia"), *parts.safeguards()]),
        Section("4a", "Article 4a: special categories of data", special.blocks()),
        *annexed("26", "The log that was audited", [Text(_LOG), *parts.rows()]),
        replace(findings, title="The audit's findings in full", annex=True),
    ]
    public = dossier.content.protected
    to_rate = [register.RATE_IN_FULL] if public else register.to_do(rows, list(answers.risk_ratings))
    return Filing(
        "Fundamental rights impact assessment",
        "Regulation (EU) 2024/1689 (AI Act), Article 27",
        [*body, *parts.closing(body)],
        data={"risk_register": register.data(rows), "article_4a": special.data(), **alternatives.data(parts.evidence)},
        notes=[*special.to_do(), *to_rate],
    )


def _evidence(parts: Parts) -> list[Section]:
    """What follows point (d): a section for what each analysis found, and annexes for the rest."""
    sections = [
        *parts.ratings("Ratings on a scale"),
        *_parted("fairness", "Differences between groups", *parts.evidence_for(fairness)),
        *(own for own in parts.further() if own.key != "referral"),
        *_parted("performance", "Wrong decisions", *parts.evidence_for(accuracy.section)),
        *_parted("patterns", "When errors and overrides happen", *parts.evidence_for(patterns, asked=False)),
    ]
    return [own if own.annex else replace(own, title=f"Article 27(1)(d): {uncapital(own.title)}") for own in sections]


def _parted(key: str, title: str, found: list[Block], rest: list[Block]) -> list[Section]:
    if found:
        return [Section(key, title, found), *annexed(key, title, rest)]
    return [Section(key, title, rest, annex=True)] * any(not isinstance(block, Omission) for block in rest)


def _use(parts: Parts) -> str:
    content = parts.dossier.content
    if not (content.first_day and content.last_day and content.results.judgements):
        return f"{parts.volume()} Without dates, the frequency of use cannot be shown."
    if content.protected and content.revision == PROVISIONAL:  # its last day is the period's, not the log's
        return f"{parts.volume()} The period is still open, so the frequency of use is not shown."
    days = (content.last_day - content.first_day).days + 1
    daily = content.results.judgements / days
    return f"{parts.volume()} The whole log comes to {daily:,.1f} for each calendar day in that span."


def _oversight(parts: Parts) -> list[Block]:
    return [
        *unreviewed.beside_oversight(parts),
        Text(
            "Those who oversee the system must be able to understand and monitor it, read its output, overrule it and "
            "stop it. The Act sets no figure or threshold for any of these.",
            title="Understanding, reading and stopping the system: Article 14(4)(a), (c) and (e)",
        ),
        *parts.declared("eu.interpretation", "eu.stopping"),
        Text("They must stay aware of the pull to rely on it too much.", title="Automation bias: Article 14(4)(b)"),
        *parts.declared("eu.automation_bias"),
        *parts.reliance(),
        Text("They must be able to set its output aside.", title="Overruling the system: Article 14(4)(d)"),
        *parts.reversals(),
    ]


def _duties(parts: Parts) -> list[Block]:
    return [
        Text(
            "The deployer must give oversight to competent people with authority (paragraph 2), see that input data "
            "fits the purpose (4), monitor the system (5), keep its logs for at least six months unless other law "
            "says otherwise (6), and tell workers (7) and the people whom it decides about (11)."
        ),
        *parts.declared("training", "data", "monitoring", "eu.log_retention", "eu.workers_informed", "notice"),
    ]
