"""The fundamental rights impact assessment of the EU AI Act: Article 27(1), with evidence for Articles 14 and 26."""

from empath_audit.periods import PROVISIONAL
from empath_audit.reports.blocks import Block, Section, Text
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.oversight import accuracy
from empath_audit.reports.patterns.section import section as patterns

_SCOPE = (
    "This document follows points (a) to (f) of Article 27(1). It is not the AI Office's template, which Article 27(3) "
    "prescribes for notifying the authority. Whether Article 27 applies is for the deployer to decide. The assessment "
    "is owed before first use, so log evidence serves a pilot or an update under Article 27(2)."
)


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared = parts.declared
    body = [
        *parts.opening(),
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
            [*declared("risks", "eu.provider_information"), *parts.borrowed(fairness)],
        ),
        *parts.ratings("Article 27(1)(d): ratings on a scale"),
        Section("27-1-e", "Article 27(1)(e) and Article 14: human oversight", _oversight(parts)),
        *parts.further(),
        Section("27-1-f", "Article 27(1)(f): measures if risks materialise", declared("mitigation", "recourse")),
        Section("26", "Article 26: the deployer's duties", _duties(parts)),
        Section(
            "privacy",
            "Data protection",
            [*declared("legal_basis", "eu.dpia", "eu.special_category_data"), *parts.safeguards()],
        ),
    ]
    subtitle = "Regulation (EU) 2024/1689 (AI Act), Article 27, with evidence for Articles 14 and 26"
    return Filing("Fundamental rights impact assessment", subtitle, [*body, *parts.closing(body)])


def _use(parts: Parts) -> str:
    content = parts.dossier.content
    if not (content.first_day and content.last_day and content.results.judgements):
        return f"{parts.volume()} Without dates, the frequency of use cannot be shown."
    if content.protected and content.revision == PROVISIONAL:  # its last day is the period's, not the log's
        return f"{parts.volume()} The period is still open, so the frequency of use is not shown."
    days = (content.last_day - content.first_day).days + 1
    return f"{parts.volume()} That is {content.results.judgements / days:,.1f} for each calendar day in that span."


def _oversight(parts: Parts) -> list[Block]:
    return [
        Text(
            "Those who oversee the system must be able to understand and monitor it, read its output, overrule it and "
            "stop it. The Act sets no figure or threshold for any of these.",
            title="Understanding, reading and stopping the system: Article 14(4)(a), (c) and (e)",
        ),
        *parts.declared("oversight", "eu.interpretation", "eu.stopping"),
        Text("They must stay aware of the pull to rely on it too much.", title="Automation bias: Article 14(4)(b)"),
        *parts.declared("eu.automation_bias"),
        *parts.reliance(),
        Text("They must be able to set its output aside.", title="Overruling the system: Article 14(4)(d)"),
        *parts.reversals(),
        *parts.borrowed(accuracy.section),
        *parts.borrowed(patterns),
    ]


def _duties(parts: Parts) -> list[Block]:
    return [
        Text(
            "The deployer must give oversight to competent people with authority (paragraph 2), see that input data "
            "fits the purpose (4), monitor the system (5), keep its logs for at least six months unless other law "
            "says otherwise (6), and tell workers (7) and the people whom it decides about (11)."
        ),
        *parts.declared("training", "data", "monitoring", "eu.log_retention", "eu.workers_informed", "notice"),
        Text(
            "This bears on paragraphs 5 and 6. It shows the state of the log for this period, not how long logs are "
            "kept, nor whether the model's inputs are representative.",
            title="The log that was audited",
        ),
        *parts.rows(),
    ]
