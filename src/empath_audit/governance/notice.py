"""The notice that tells reviewers what is recorded and why. Every sentence follows from the settings."""

from collections.abc import Iterator

from empath_audit.governance.safeguards import (
    ANALYSES,
    BASES,
    BEHAVIOUR,
    OPEN_TO_OBJECTION,
    case_ids_sentence,
    joined,
    retention_sentence,
)
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.governance import PURPOSES, REFUSED
from empath_audit.settings.sections.overrides import MAX_REASON_LENGTH

_RECORDED = {
    "case_id": "the id of the case",
    "decided_at": "the date and time of the decision",
    "updated_at": "when the record was last changed",
    "human": "your decision",
    "human_initial": "your decision before you saw the model's",
    "human_score": "the score that you gave",
    "human_initial_score": "the score that you gave before you saw the model's",
    "model": "the model's decision",
    "score": "the model's score",
    "model_version": "the version of the model",
    "outcome": "what turned out to be right",
    "reviewer": "a code that stands for you, in place of your name or id",
    "unit": "where the decision was made",
    "override_reason": f"your reason for departing from the model, if it has at most {MAX_REASON_LENGTH} characters",
    "consent": "whether you have consented",
}


def notice(settings: Settings) -> str:
    parts = {
        "What is recorded": _recorded(settings),
        "Why": _why(settings),
        "What is done with it": _uses(settings),
        "How long it is kept": _kept(settings),
    }
    lines = [f"# Notice to reviewers: {settings.system}", "", "Decisions made in this process are audited."]
    for heading, body in parts.items():
        lines += ["", f"## {heading}", "", *body]
    return "\n".join([*lines, ""])


def _recorded(settings: Settings) -> Iterator[str]:
    roles = [role for role in settings.columns.mapped() if role != "consent" or settings.needs_consent]
    roles = [role for role in roles if role == "human" or role not in settings.columns.humans]
    yield from ("For each decision:", "")
    words = _RECORDED | ({"case_id": "a code that stands for the case's id"} if settings.keyed_ids else {})
    yield from (f"- {words.get(role, role.replace('_', ' '))}" for role in roles if role not in BEHAVIOUR)
    if settings.constructs:
        yield f"- ratings of: {joined(settings.constructs)}"
    if settings.observed_groups:
        yield f"- these attributes, to compare groups: {joined(settings.observed_groups)}"
    for name, group in settings.probable_groups.items():
        area = ", and the area" if group.area else ""
        yield f"- the probabilities that the log gives for {name}{area}, to compare groups"
    if features := [feature.name for feature in settings.searched_features]:
        yield f"- these facts about the case, to search for patterns: {joined(features)}"
    if behaviour := [BEHAVIOUR[role] for role in roles if role in BEHAVIOUR]:
        yield from ("", "Only where you have consented:" if settings.needs_consent else "And also:", "")
        yield from (f"- {what}" for what in behaviour)
    else:
        other = "other " if settings.columns.override_reason else ""
        yield from ("", f"Response times, confidence and {other}free text are not recorded.")
    if settings.columns.reviewer:
        yield from ("", "Someone who has the audit's secret key and your id can work out which code is yours.")
        if settings.scope.allows("per_reviewer"):
            yield "They can look up your results. The command for that records who asked, and why."
    if settings.keyed_ids:
        yield from ("", f"About cases: {case_ids_sentence(settings)}")


def _why(settings: Settings) -> Iterator[str]:
    yield from ("The records may be used only for:", "")
    yield from (f"- {PURPOSES[purpose]}" for purpose in settings.scope.purposes)
    yield from ("", f"{REFUSED.capitalize()} are not permitted purposes.")
    if settings.behaviour:
        yield from ("", f"The declared legal basis for recording behaviour is {BASES[settings.behaviour.basis]}.")
    if settings.behaviour and settings.behaviour.basis in OPEN_TO_OBJECTION:
        yield (
            "You have the right to object to this at any time, on grounds relating to your particular situation "
            "(GDPR Article 21). Tell those who run the audit."
        )
    if settings.needs_consent:
        yield (
            "You may refuse, or withdraw your consent later. Your decisions are then still recorded, but what needed "
            "your consent is not stored, or is deleted, and your decisions are left out of analyses by time of day."
        )


def _uses(settings: Settings) -> Iterator[str]:
    yield "Reports show figures for all decisions together and for groups of cases."
    for heading, allowed in (("These analyses are permitted too:", True), ("These are not permitted:", False)):
        if named := [f"- {what}" for name, what in ANALYSES.items() if settings.scope.allows(name) == allowed]:
            yield from ("", heading, "", *named)


def _kept(settings: Settings) -> Iterator[str]:
    yield retention_sentence(settings)
    if settings.columns.reviewer:
        effect = "your judgements are deleted" if settings.cases_repeat else "the decisions stay, with no link to you"
        yield f"Those who run the audit can erase your records from it. If they do, {effect}."
