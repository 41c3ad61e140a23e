"""How a story about a ratio is told: a headline, one number and a next step."""

from collections.abc import Sequence

from empath_audit.metrics.design import FINAL, STAGE_PREFIX
from empath_audit.prose import capital, listed, percent, plain, quoted
from empath_audit.reports.adjusted import like
from empath_audit.reports.disparities import people
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.fairness import in_brief
from empath_audit.reports.fairness.stories import Story
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.ratios import MATERIAL_RATIO, shortfalls

WITHHELD = "The like-for-like figures are withheld from this version."
_NOT_LEGAL = "A low ratio calls for an explanation; it is not a legal finding."
_NEXT = {
    "human": "Have a sample of this group's cases decided again with the attribute hidden.",
    "model": "Ask the model's owner which inputs make the difference, and whether they are justified.",
}
_READ = "Read a sample of this group's unfavourable decisions beside like cases that went the other way."


def told(evidence: Evidence, story: Story, echoes: Sequence[Story] = (), more: Sequence[str] = ()) -> Finding:
    """`echoes` tell the same of other subjects on the same cases, and `more` are further sentences."""
    gap, subjects = story.gap, [story.subject, *(echo.subject for echo in echoes if echo.severity == story.severity)]
    circular = any(own.like is not None and like.circular(evidence, own.subject) for own in (story, *echoes))
    sentences = [
        _number(evidence, story),
        _also(story),
        *more,
        _case(evidence, story),
        *(_echo(evidence, story, echo) for echo in echoes),
        like.SCORE_AS_FACTOR if circular else like.TAINTED * story.explained,
        _repeated(evidence, story),
        _aside(evidence, story),
    ]
    who = [own for own in evidence.subjects if own in subjects]
    finding = Finding(
        story.severity,
        _title(evidence, story, who),
        " ".join(filter(None, sentences)),
        _action(evidence, story, subjects),
        "fairness" if story.case == "raw" else "adjusted",
        affected=people(evidence, story.subject, gap.rows_short),
        topic="favourable_gap" + "_explained" * story.explained,
        answer=in_brief.answer(evidence, story, who),
        others=story.groups[1:],
        picture=in_brief.ratios(evidence, story) if story.explained else in_brief.rates(evidence, story),
        ratios=in_brief.ratios(evidence, story),
        step=_step(evidence, story, subjects),
    )
    return finding.on(gap.ratio, gap.group)


def ask(evidence: Evidence) -> str:
    """For what would compare like with like. Nothing, where that is done already or cannot be."""
    if evidence.design.adjusts or evidence.design.ratings:
        return ""
    first = "List" if evidence.favourable else "Set `favourable`, list"
    return f"{first} what a decision may rightly depend on under `factors` or `strata`, and audit again."


def stratum_name(evidence: Evidence, stratum: str) -> str:
    return f"{' & '.join(column.name for column in evidence.design.strata)} {quoted(stratum)}"


def _against_limit(ratio: Figure) -> str:
    """The clause that follows a ratio whose interval is below 1."""
    limit = f"the screening level of {plain(ratio.limit or 0)}"
    return {
        "breach": f", below {limit}",
        "within": f", which is within {limit}",
        "insufficient_evidence": f". There is a difference; only whether it passes {limit} is open",
    }.get(ratio.verdict or "", "")


def rawness(evidence: Evidence, attribute: str) -> str:
    """Why a raw gap stands alone."""
    if not evidence.design.adjusts:
        return "These rates are raw: cases were not compared like for like."
    if attribute in evidence.pairs:
        return "These rates are raw: pairs of attributes are not compared like for like."
    return f"These rates are raw. {WITHHELD}"


def _title(evidence: Evidence, story: Story, subjects: list[str]) -> str:
    # The model makes most final decisions, so the two are one.
    who = listed([NAMES[own] for own in ([FINAL] if FINAL in subjects else subjects)])
    claim = f"{capital(who)} chose {evidence.favourable} less often for {story.attribute} {quoted(story.gap.group)}"
    claim += evidence.scope(story.subject)
    if story.explained and any(like.circular(evidence, subject) for subject in subjects):
        return f"{claim}, in line with the model's own score"
    if story.explained:
        most = story.like is not None and 2 * (1 - story.like.low) < 1 - story.gap.ratio.high
        part = "it" if story.case == "accounted" else "most of it" if most else "part of it"
        return f"{claim}, and {like.basis(evidence)} account for {part}"
    if story.case == "adjusted":
        return f"{claim}, like for like" + ", although raw rates hide it" * _hidden(evidence, story)
    return f"{claim} in {stratum_name(evidence, story.gap.ratio.stratum or '')}" if story.case == "stratum" else claim


def _number(evidence: Evidence, story: Story) -> str:
    gap, cases = story.gap, evidence.among("favourable_rate", story.subject)
    group, other, did = f"{story.attribute} {quoted(gap.group)}", quoted(gap.against), f"chose {evidence.favourable}"
    best = evidence.figures.get("favourable_rate", story.subject, story.attribute, gap.against, gap.ratio.stratum)
    yardstick = best.bound * (story.case != "adjusted") + percent(gap.yardstick)
    rates = f"{NAMES[story.subject]} {did} in {gap.rate.text} of {cases}, against {yardstick} for {other}"
    if story.case != "adjusted":
        where = f" in {stratum_name(evidence, gap.ratio.stratum)}" if gap.ratio.stratum else ""
        kind = "a ratio" if _highest(evidence, story).high_group != gap.against else "an impact ratio"
        return f"For {group}{where}, {rates}: {kind} of {gap.ratio.stated}{_against_limit(gap.ratio)}."
    alike = f"alike in {listed(like.alike_in(evidence), most=4)}"
    rates = (
        f"For {group} on cases like those of {other} ({alike}), {rates}"
        if gap.mirrored
        else (f"For {group}, {rates} on cases {alike}")
    )
    return f"{rates}: an adjusted ratio of {gap.ratio.stated}{_against_limit(gap.ratio)}."


def _echo(evidence: Evidence, story: Story, echo: Story) -> str:
    kind = "adjusted" if echo.case == "adjusted" else "raw"
    other = f" to {quoted(echo.gap.against)}" * (echo.gap.against != story.gap.against)
    ratio = f"{echo.gap.ratio.text}, and the adjusted one {echo.like.text}" if echo.like else echo.gap.ratio.stated
    return f"For {evidence.who(echo.subject)} the {kind} ratio{other} is {ratio}."


def _also(story: Story) -> str:
    names = listed([quoted(name) for name in story.others], most=3)
    return names and f"{'Also below the level' if story.gap.breach else 'Also lower'}: {names}."


def _case(evidence: Evidence, story: Story) -> str:
    """Whether the gap remains like for like, is accounted for, or was hidden."""
    basis, ratio = like.basis(evidence), story.like
    if story.case == "stratum":
        return "A stratum's ratio makes no allowance for the factors." * bool(evidence.design.factors)
    if story.case == "adjusted":
        own, other = (rate.text for rate in _raw_rates(evidence, story))
        if _hidden(evidence, story):
            return f"The raw rates, {own} and {other}, hide this: the groups' cases differ in {basis}."
        return f"So the gap remains; the raw rates are {own} and {other}."
    if ratio is None:
        return rawness(evidence, story.attribute)
    if not ratio.known:
        return f"These rates are raw: the two could not be compared like for like. {ratio.reason or ''}".strip()
    base = like.reference(evidence, story.subject, story.attribute)
    through = f", by way of the reference {quoted(base or '')}," * (base not in (story.gap.group, story.gap.against))
    stated = f"On cases alike in {listed(like.alike_in(evidence), most=4)} the ratio{through} is {ratio.stated}"
    if story.case == "accounted":
        return f"{stated}, so no gap is shown like for like."
    if story.case == "narrowed":
        return f"{stated}, so a smaller gap {'remains' if ratio.high < 1 else 'may remain'}."
    if ratio.high < 1:
        return f"{stated}, so a gap remains like for like" + (
            ", and may be past the level." if ratio.verdict == "insufficient_evidence" else "."
        )
    return f"{stated}, which leaves open whether {basis} account for the gap."


def _raw_rates(evidence: Evidence, story: Story) -> list[Figure]:
    groups = [story.gap.group, story.gap.against]
    return evidence.figures.by_group("favourable_rate", story.subject, story.attribute, groups)


def _hidden(evidence: Evidence, story: Story) -> bool:
    own, other = _raw_rates(evidence, story)
    raw = shortfalls(evidence, story.subject, story.attribute)
    shown = any((gap.group, gap.against) == (own.group, other.group) and gap.material for gap in raw)
    return not shown and own.point > max(MATERIAL_RATIO, story.gap.ratio.high) * other.point


def _repeated(evidence: Evidence, story: Story) -> str:
    if not story.strata:
        return ""
    where = f"{len(story.strata):,} strata" if story.strata[1:] else stratum_name(evidence, story.strata[0])
    return f"The {'raw ' * bool(evidence.design.factors)}ratio is below the level within {where} too."


def _highest(evidence: Evidence, story: Story) -> Figure:
    """The group's own impact ratio in `metrics.csv`."""
    return evidence.figures.get(
        "impact_ratio", story.subject, story.attribute, story.gap.group, story.gap.ratio.stratum
    )


def _aside(evidence: Evidence, story: Story) -> str:
    own = _highest(evidence, story)
    if story.case == "adjusted":
        return _against_the_best(evidence, story)
    if own.high_group in (None, story.gap.against):
        return ""
    return f"Against the small group {quoted(own.high_group or '')} the impact ratio is {own.text}."


def _against_the_best(evidence: Evidence, story: Story) -> str:
    """Adjusted figures hold each group against the reference only, and a third may fare better than that."""
    subject, name, gap = story.subject, story.attribute, story.gap
    better = [own.against for own in like.gaps(evidence, subject, name) if own.mirrored and not gap.mirrored]
    ratio = like.between(evidence, subject, name, gap.group, better[0]) if better else None
    if ratio is None or not ratio.point < gap.ratio.low:
        return ""
    return f"Against {quoted(better[0])}, by way of the reference, it is {ratio.stated}."


def _action(evidence: Evidence, story: Story, subjects: list[str]) -> str:
    if story.explained and any(like.circular(evidence, subject) for subject in subjects):
        return "In place of the score, list what it should rest on under `factors`, and audit again."
    if ask(evidence) and not story.explained:
        return f"{ask(evidence)} {_NOT_LEGAL}"
    step = _step(evidence, story, subjects)
    if story.explained:
        return step
    base = like.reference(evidence, story.subject, story.attribute)
    if story.like is not None and base not in (None, story.gap.group, story.gap.against):
        step = f"To compare the two directly, make the better-off group the attribute's `reference`. {step}"
    pull = f"For matched pairs of files to read, {evidence.where_pairs}."
    return f"{step} {pull}" if _has_pairs(evidence, story, subjects, base) else step


def _has_pairs(evidence: Evidence, story: Story, subjects: list[str], base: str | None) -> bool:
    """Pairs hold a group against the reference, on the decision that took effect, and need ids to find files by."""
    design = evidence.design
    compared = (
        design.adjusts and story.attribute in evidence.attributes and base in (story.gap.group, story.gap.against)
    )
    staged = story.subject.startswith(STAGE_PREFIX)
    return evidence.has_files and compared and (staged or design.leading_subject in subjects)


def _step(evidence: Evidence, story: Story, subjects: list[str]) -> str:
    if story.explained and any(like.circular(evidence, subject) for subject in subjects):
        return "Find out whether the score itself treats this group fairly."
    if story.explained:
        return f"Check that each of {like.basis(evidence)} is needed for the decision, and is itself free of bias."
    if evidence.design.adjusts and evidence.hides_like:
        return "Read the version for a regulator, which shows whether the gap remains on like cases."
    by = next((stage.by for stage in evidence.design.stages if stage.subject == story.subject), story.subject)
    return f"{_NEXT.get(by, _READ) if len(subjects) == 1 else _READ} {_NOT_LEGAL}"
