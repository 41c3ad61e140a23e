"""What the settings say about privacy, in words."""

from collections.abc import Iterable, Iterator

from empath_audit.governance.keying import stores_keyed_ids
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.governance import PURPOSES, REFUSED, ScopedAnalysis

BEHAVIOUR = {
    "response_seconds": "how long the decision took",
    "confidence": "the confidence stated with it",
    "rationale": "the reasons logged with it",
    "text": "the text of the case",
}
BASES = {
    "legal_obligation": "a legal obligation",
    "consent": "consent",
    "legitimate_interest": "a legitimate interest",
    "public_task": "a task carried out in the public interest or under official authority (GDPR Article 6(1)(e))",
}
#: The bases under which Article 21(1) of the GDPR gives a right to object.
OPEN_TO_OBJECTION = ("public_task", "legitimate_interest")
ANALYSES: dict[ScopedAnalysis, str] = {
    "traces": "how decisions vary with speed, confidence and time of day",
    "patterns": "in which kinds of case people and the model err or disagree",
    "influence": "how the model's advice changes people's decisions",
    "per_reviewer": "results for each reviewer",
    "tone": "the tone of a case's text",
}
NO_STORE = (
    "This was a one-off audit, which keeps no store of cases. It cannot show how the log that it read, or any file of "
    "cases made from it, is kept."
)
_LONGEST = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}  # in days


def joined(items: Iterable[str], separator: str = ", ") -> str:
    return separator.join(items) or "none"


def safeguards(settings: Settings, *, one_off: bool = False) -> list[tuple[str, str]]:
    """Each as a heading and a sentence."""
    scope = settings.scope
    on, off = ([what for name, what in ANALYSES.items() if scope.allows(name) == state] for state in (True, False))
    purposes = joined((PURPOSES[purpose] for purpose in scope.purposes), "; ")
    reviewers = "Ids are stored only as keyed pseudonyms." if settings.columns.reviewer else "No id is stored."
    uses = [
        ("Purposes", f"Permitted: {purposes}. Refused: {REFUSED}."),
        ("Optional analyses", f"Permitted: {joined(on, '; ')}. Not permitted: {joined(off, '; ')}."),
    ]
    if one_off:
        return [*uses, ("Storage", NO_STORE)]
    return [
        *uses,
        ("Cases", case_ids_sentence(settings)),
        ("Reviewers", reviewers),
        ("Behavioural data", _behaviour(settings)),
        ("Retention", " ".join([retention_sentence(settings), *retention_warnings(settings)])),
    ]


def case_ids_sentence(settings: Settings) -> str:
    if settings.columns.case_id is None:
        return "No id is stored."
    if not settings.keyed_ids:
        return "Ids are stored as the log has them, and are not pseudonymised by the audit."
    if not stores_keyed_ids(settings):
        return "Ids are to be stored as keyed hashes, but the audit's workspace may still hold some in clear."
    return (
        "Ids are stored only as keyed hashes. The records are still personal data: whoever holds the key, which is "
        "kept with them and in their backups, can match them to the source log, and dates, groups, features or free "
        "text may identify a person. The source log and any earlier backup keep their ids."
    )


def _behaviour(settings: Settings) -> str:
    stored = [what for role, what in BEHAVIOUR.items() if role in settings.columns.mapped()]
    if not (stored and settings.behaviour):
        reasons = " Short reasons for overrides are stored as written." * bool(settings.columns.override_reason)
        return f"Response times, confidence and free text are not stored.{reasons}"
    only = " They are kept only for rows with consent." * settings.needs_consent
    if settings.behaviour.basis in OPEN_TO_OBJECTION:
        only = " The people concerned have the right to object (GDPR Article 21)."
    return f"Stored on the declared basis of {BASES[settings.behaviour.basis]}: {joined(stored, '; ')}.{only}"


def retention_sentence(settings: Settings) -> str:
    if settings.retention is None:
        return "No time limit is set: records are kept until they are erased."
    return f"Nightly runs delete a record {settings.retention} after its decision. Published totals stay."


def retention_warnings(settings: Settings) -> Iterator[str]:
    if (retention := settings.retention) is None:
        return
    if retention.under_six_months:
        yield (
            f"A retention of {retention} is under six months, the least for which Article 26(6) of the EU AI Act has "
            "deployers of high-risk systems keep logs, unless other law provides otherwise."
        )
    for kind in settings.periods:
        if (retention.days or 31 * (retention.months or 0)) < _LONGEST[kind] - 1:
            yield f"A retention of {retention} can freeze a {kind} before it ends, leaving its report provisional."
