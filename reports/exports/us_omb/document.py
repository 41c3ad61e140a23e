"""The AI impact assessment of M-25-21, within the other minimum practices of its section 4(b)."""

import re
from dataclasses import replace

from empath_audit.reports.blocks import Block, Section, Text
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.duty_list import duty_list
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.involvement import errors, overrides, raised, unseen_in_full
from empath_audit.reports.exports.parts import Parts, annexed
from empath_audit.reports.exports.us_omb import OmbDeclarations
from empath_audit.reports.exports.us_omb.practices import PRACTICES
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.questions import QUESTIONS

_SCOPE = (
    "AI is high-impact where its output is a principal basis for decisions that significantly affect rights or "
    "safety, even if a person oversees it. Agencies have owed the practices below since April 3, 2026. A use that "
    "lacks them must stop, unless it has a waiver or is a certified pilot. The memorandum's own text governs."
)
_IN_USE = "The log's figures describe the decisions of this period. They do not show what was tested before deployment."
_NO_BASELINE = (
    "The log shows the process with the system in it, so it does not measure a benefit over the earlier process."
)
_LOGGED_GROUPS = "The groups below are those in the log of decisions. It does not show which the model takes as input."


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared = parts.declared
    by_group, more_by_group = parts.evidence_for(fairness)
    wrong, more_errors = errors(parts)
    fitness = [
        *declared("model", "data", "omb.development_data", "omb.open_data", "omb.protected_classes"),
        *[Text(_LOGGED_GROUPS)] * bool(parts.evidence.attributes),
        *parts.groups(),
    ]
    impacts = [
        *declared("affected_people", "risks", "omb.without_ai", "omb.privacy_assessment", "mitigation"),
        *raised(parts, "What the log raises", "fairness"),
        *by_group,
        *alternatives.in_brief(parts.evidence),
    ]
    watching = [*declared("monitoring"), *raised(parts, "What the log raises", "accuracy", "log"), *wrong]
    practices = [
        Section("4-b-i", "Testing before deployment: 4(b)(i)", [*declared("omb.testing"), Text(_IN_USE)]),
        Section(
            "4-b-ii-a",
            "Purpose and expected benefit: 4(b)(ii)(A)",
            [*declared("purpose", "process", "benefits"), Text(_NO_BASELINE)],
        ),
        Section("4-b-ii-b", "Fitness of the data and the model: 4(b)(ii)(B)", fitness),
        Section("4-b-ii-c", "Impacts on privacy, civil rights and civil liberties: 4(b)(ii)(C)", impacts),
        *parts.ratings("Ratings on a scale: 4(b)(ii)(C)"),
        *parts.further(),
        Section("4-b-ii-d", "Reassessment and costs: 4(b)(ii)(D) and (E)", declared("omb.reassessment", "omb.costs")),
        Section("4-b-ii-f", "Results of independent review: 4(b)(ii)(F)", _review(parts)),
        Section("4-b-iii", "Ongoing monitoring: 4(b)(iii)", watching),
        Section("4-b-iv", "Training and assessment: 4(b)(iv)", declared("training", "omb.operator_assessment")),
        Section("4-b-v", "Human oversight: 4(b)(v)", _oversight(parts)),
        Section(
            "4-b-vi",
            "Remedies and appeals: 4(b)(vi)",
            [*declared("notice", "recourse"), Text("The log does not show appeals, or how soon they are heard.")],
        ),
        Section("4-b-vii", "Feedback from users and the public: 4(b)(vii)", declared("omb.feedback")),
        *annexed("4-b-ii-c", "Figures by group: 4(b)(ii)(C)", more_by_group),
        *alternatives.annex(parts.evidence, "alternatives"),
        *annexed("4-b-iii", "Figures on errors: 4(b)(iii)", more_errors),
        Section("rows", "The log behind the evidence", [*parts.rows(), *parts.safeguards()], annex=True),
    ]
    practices += [_accepted(parts, own) if own.key == "approval" else own for own in parts.closing(practices)]
    agency = [
        *declared("organisation", "owner", "omb.use_case", "omb.waivers"),
        Text(_SCOPE),
        duty_list("The minimum practices", PRACTICES, practices),
    ]
    sections = [*parts.opening(), Section("agency", "The agency and the use case", agency), *practices]
    return Filing(
        "AI impact assessment",
        "OMB Memorandum M-25-21, section 4(b): practices for high-impact AI",
        sections,
        alternatives.data(parts.evidence),
    )


def _review(parts: Parts) -> list[Block]:
    blocks = parts.declared("omb.reviewer", "omb.review_date", "omb.reviewer_comments")
    declarations = parts.dossier.declarations
    dates = (declarations.section(OmbDeclarations).review_date, declarations.sign_off.date)
    reviewed, accepted = (re.match(r"\d{4}-\d\d-\d\d", own or "") for own in dates)
    if reviewed and accepted and accepted[0] < reviewed[0]:
        late = (
            "The review is dated after the risk was accepted. The person who accepts it must have the comments first."
        )
        blocks.append(Text(late, caution=True))
    return blocks


def _oversight(parts: Parts) -> list[Block]:
    return [
        *parts.declared("oversight", "omb.fail_safe"),
        *unseen_in_full(parts),
        *overrides(parts),
        *parts.reliance(),
        *raised(parts, "What the log raises about human review", "oversight"),
    ]


def _accepted(parts: Parts, signature: Section) -> Section:
    """The signature is that of the risk acceptance, so what is accepted stands right above it."""
    known = [*raised(parts, "What the log raises, for the signer to weigh", *QUESTIONS), *parts.response()]
    blocks = [*known, *parts.declared("omb.risk_acceptance"), *signature.blocks]
    return replace(signature, title="Risk acceptance: 4(b)(ii)(G)", blocks=blocks)
