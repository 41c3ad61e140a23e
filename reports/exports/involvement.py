"""What a log shows about people's part in the decisions and the system's errors, to stand beside declarations."""

from itertools import dropwhile

from empath_audit.metrics.design import FINAL, STAGE_PREFIX
from empath_audit.prose import quoted
from empath_audit.reports.blocks import Block, Omission, Points, Text
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import PRESSING, Finding
from empath_audit.reports.oversight import accuracy
from empath_audit.reports.questions import Question
from empath_audit.reports.referral.undeclared import UNMARKED
from empath_audit.reports.summary.asked import place_of


def unseen(parts: Parts) -> Text:
    """How many cases the system decided by itself. It is a caution where the log shows any, or signs of them."""
    evidence = parts.evidence
    if not evidence.results.judgements:
        return Text("This export holds no decisions, so it cannot show whether a person took part in them.")
    if not _records(evidence, "model"):
        return Text("The log holds no output of the system, so it cannot show what the system decided by itself.")
    if not _records(evidence, "human"):
        return Text("The log holds no human decision, so it shows no person's part in any case.", caution=True)
    if said := _unseen_shares(evidence):
        return Text(" ".join(said), caution=True)
    if signs := signs_of_unseen(parts):
        return Text(" ".join(signs), caution=True)
    share = evidence.figures.get("automatic_share", FINAL)
    if share.known:
        return Text("The log marks no case as decided without a person. That does not show what a person did.")
    if share.status == "withheld" or (evidence.content.protected and FINAL in evidence.subjects):
        return Text("The share of cases that no person saw is withheld from the public version. It may not be zero.")
    return Text("The audit does not tell apart the cases that no person saw, so it cannot show that there were none.")


def unseen_in_full(parts: Parts) -> list[Block]:
    """The same, with its tables if there are such cases."""
    some = parts.evidence.figures.get("automatic_share", FINAL).point > 0
    return [unseen(parts), *(parts.unreviewed() if some else [])]


def signs_of_unseen(parts: Parts) -> list[str]:
    return [own.sentence for own in parts.dossier.findings if own.topic in UNMARKED]


def refused_after_people(evidence: Evidence) -> list[Figure]:
    """The refusals of the model's stages that follow one by people. The shares of unseen cases count them as seen,
    though those people had no output to review."""
    later = dropwhile(lambda stage: stage.by == "model", evidence.design.stages)
    shares = [evidence.figures.get("refused_share", stage.subject) for stage in later if stage.by == "model"]
    return [share for share in shares if share.point != 0]


def _records(evidence: Evidence, who: str) -> bool:
    design = evidence.design
    raters = design.ratings.raters if design.ratings else ()
    return who in (*design.deciders, *design.scores, *raters, *(stage.by for stage in design.stages))


def _unseen_shares(evidence: Evidence) -> list[str]:
    get = evidence.figures.get
    share, refused = get("automatic_share", FINAL), get("unreviewed_unfavourable_share", FINAL)
    said = [f"No person saw {share.stated} of the cases."] * (share.point > 0)
    said += [f"Of all cases, {refused.stated} were refused with no person involved."] * (refused.point > 0)
    for own in refused_after_people(evidence):
        how_many = own.stated if own.known else "a share, not given here,"
        stage = quoted(own.subject.removeprefix(STAGE_PREFIX))
        said.append(
            f"The system refused {how_many} of all cases at the stage {stage}. People decide an earlier stage, but the "
            "log shows no review of these refusals."
        )
    return said


def overrides(parts: Parts) -> list[Block]:
    evidence = parts.evidence
    if evidence.design.stages and not evidence.paired:
        why = "Each stage makes its own decision, so the log holds no decision that both a person and the system made."
        return [Omission("how often people overrule the system", why)]
    return parts.reversals()


def errors(parts: Parts) -> tuple[list[Block], list[Block]]:
    """How often the system was wrong: what was found, and the rest, for an annex."""
    evidence = parts.evidence
    if evidence.paired or evidence.design.ratings:
        return parts.evidence_for(accuracy.section)
    if table := parts.figures("Accuracy and errors", ("accuracy", "fpr", "fnr")):
        return table, []
    why = "This export holds no figure on it." if evidence.design.has_outcome else "The log holds no outcomes."
    return [Omission("how often the system was wrong", why)], []


def pressing(parts: Parts, *questions: Question) -> list[Finding]:
    return [own for own in parts.dossier.findings if own.severity in PRESSING and place_of(own) in questions]


def raised(parts: Parts, title: str, *questions: Question) -> list[Block]:
    """The headlines of the findings on these questions that call for something, to stand beside what is declared."""
    items = [("", f"{own.title}.") for own in pressing(parts, *questions)]
    return [Points(title, items)] if items else []
