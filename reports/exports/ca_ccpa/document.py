"""California's risk assessment: 11 CCR 7152(a) item by item, with the log's evidence on human involvement."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.prose import counted, quoted
from empath_audit.reports.blocks import Block, Declared, Section, Text
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.ca_ccpa import duties
from empath_audit.reports.exports.duty_list import duty_list
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.involvement import errors, overrides, pressing, raised, unseen_in_full
from empath_audit.reports.exports.parts import Parts, annexed
from empath_audit.reports.fairness.section import section as fairness

_SCOPE = (
    "Section 7150(b)(3) asks for this assessment before a business uses automated decisionmaking technology (ADMT) "
    "for a significant decision. Whether the CCPA covers the business and the decision is for the business to "
    "establish. This document follows section 7152(a). Its summaries of the regulations give way to their text."
)
_INVOLVEMENT = (
    "A system is ADMT where its output decides a case without human involvement, which takes all of (A) to (C) below. "
    "A log can undermine a claim of human involvement, and can never prove one: it holds what reviewers entered, not "
    "what they understood or weighed. Where no person saw a case, none of the three holds for it."
)
_APPROVAL = "Approval and review: 7152(a)(9)"
_ATTESTATION = (
    "An executive attests on the Agency's website, under penalty of perjury, that the assessments were made and that "
    "the information submitted is true. This document is not that submission, and signing it is not that attestation."
)


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared = parts.declared
    by_group, more_by_group = parts.evidence_for(fairness)
    wrong, more_errors = errors(parts)
    harms = [
        *declared("affected_people", "risks", "ccpa.causes"),
        *raised(parts, "What the log raises", "fairness", "accuracy"),
        *by_group,
    ]
    logic = [*declared("model", "ccpa.logic", "ccpa.output"), *wrong]
    safeguards = [*declared("mitigation", "monitoring"), *parts.response(), *alternatives.in_brief(parts.evidence)]
    items = [
        *parts.opening(),
        Section(
            "business",
            "The business and the decision",
            [Text(_SCOPE), *declared("organisation", "owner", "ccpa.decision")],
        ),
        Section("7001-e", "Human involvement: 7001(e)(1)", _involvement(parts)),
        Section("7152-a-1", "Purpose: 7152(a)(1)", declared("purpose")),
        Section("7152-a-2", "Personal information: 7152(a)(2)", declared("ccpa.personal_information")),
        Section("7152-a-3", "How it is processed: 7152(a)(3)(A) to (F)", _operations(parts)),
        Section("7152-a-3-g", "Logic and output: 7152(a)(3)(G)", logic),
        Section("7152-a-4", "Benefits: 7152(a)(4)", declared("benefits")),
        Section("7152-a-5", "Negative impacts: 7152(a)(5)", harms),
        *parts.ratings("Ratings on a scale: 7152(a)(5)"),
        *parts.further(),
        Section("7152-a-6", "Safeguards: 7152(a)(6)", safeguards),
        Section("7152-a-7", "Whether to proceed: 7152(a)(7)", declared("ccpa.proceed")),
        Section(
            "7152-a-8",
            "Contributors and reviewers: 7152(a)(8) and (9)",
            declared("ccpa.contributors", "ccpa.reviewers"),
        ),
    ]
    annexes = [
        *annexed("7152-a-5", "Figures by group: 7152(a)(5)", more_by_group),
        *annexed("7152-a-3-g", "Figures on errors: 7152(a)(3)(G)", more_errors),
        *alternatives.annex(parts.evidence, "7152-a-6"),
        Section("rows", "The log behind the evidence", [*parts.rows(), *parts.safeguards()], annex=True),
    ]
    body = [*items, *_duties(parts, items), *annexes]
    subtitle = "California Consumer Privacy Act regulations, 11 CCR 7150 to 7157"
    closing = [replace(own, title=_APPROVAL) if own.key == "approval" else own for own in parts.closing(body)]
    return Filing("Risk assessment", subtitle, [*body, *closing], alternatives.data(parts.evidence))


def _involvement(parts: Parts) -> list[Block]:
    return [
        Text(_INVOLVEMENT),
        *parts.declared("ccpa.human_involvement"),
        *unseen_in_full(parts),
        Text("No log shows this.", title="(A) The reviewer knows how to read and use the output"),
        *parts.declared("training"),
        Text(
            "Very short reviews, and following the system where it is wrong, would speak against this.",
            title="(B) The reviewer analyses the output with the other relevant information",
        ),
        *parts.declared("ccpa.other_information"),
        *parts.reliance(),
        Text(
            "An override would show that a reviewer could change that decision. It says nothing about cases that no "
            "person saw.",
            title="(C) The reviewer has the authority to make or change the decision",
        ),
        *parts.declared("oversight"),
        *overrides(parts),
        *raised(parts, "What the log raises about human review", "oversight"),
    ]


def _operations(parts: Parts) -> list[Block]:
    clauses = {
        "(A)": ("process", "data"),
        "(B)": ("ccpa.retention",),
        "(C)": ("ccpa.interaction",),
        "(D)": ("ccpa.consumers",),
        "(E)": ("notice",),
        "(F)": ("ccpa.recipients",),
    }
    blocks: list[Block] = []
    for clause, keys in clauses.items():
        own = [block for block in parts.declared(*keys) if isinstance(block, Declared)]
        blocks += [replace(block, label=f"{clause} {block.label}") for block in own]
        blocks += [Text(_consumers(parts))] * (clause == "(D)")
    return blocks


def _consumers(parts: Parts) -> str:
    evidence = parts.evidence
    if not evidence.results.judgements:
        return "This export holds no decisions, so it cannot check that number."
    said = [f"The log holds {counted(evidence.whole.results.cases, 'case')}, whether or not a person saw them."]
    for stage in evidence.design.stages:
        if stage.by == "model" and (reached := evidence.figures.get("favourable_rate", stage.subject).n):
            said.append(f"The system decided {reached:,} of them at the stage {quoted(stage.name)}.")
    said += ["They are a weighted sample, so the system decided more."] * evidence.design.weighted
    said.append(
        "Cases are not persons: one consumer can have several. The count covers only this document's period, and "
        "does not tell Californians from others."
    )
    return " ".join(said)


def _duties(parts: Parts, items: Sequence[Section]) -> list[Section]:
    rights = parts.declared("ccpa.opt_out")
    if pressing(parts, "fairness"):
        doubt = (
            "The exceptions for hiring, admission, work allocation and pay hold only for a system that does not "
            "unlawfully discriminate. The log raises differences between groups, listed under 7152(a)(5). They do not "
            "prove discrimination, but anyone who relies on those exceptions must answer them."
        )
        rights.append(Text(doubt, caution=True))
    admt = Section("7200", "Consumers' rights: 7200 to 7222", [*rights, *parts.declared("recourse")])
    attested = [Text(_ATTESTATION), *parts.declared("ccpa.executive")]
    filing = Section("7157", "Dates and attestation: 7155 and 7157", attested)
    everything = [*items, admt, filing, parts.signature()]
    return [
        replace(own, blocks=[duty_list(caption, listed, everything), *own.blocks])
        for own, caption, listed in (
            (admt, "Duties of a business that uses ADMT, from January 1, 2027", duties.OF_ADMT),
            (filing, "Duties that come with this assessment", duties.OF_THE_ASSESSMENT),
        )
    ]
