"""What it means that a period does not report a finding. It is gone only where the period could have shown it."""

from typing import Any, NamedTuple

import polars as pl

from empath_audit.analyses.overrides.review import FILE as OVERRIDES
from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.errors import DataError
from empath_audit.metrics.results import with_todays_columns
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.monitoring.register.readings import Reading
from empath_audit.prose import uncapital
from empath_audit.reports.figures import Figure, read_figures
from empath_audit.reports.finding import PRESSING, Finding
from empath_audit.reports.summary.change import MEANING, row_of, same_yardstick

#: The outcomes that show a finding to be gone, and those that show that its matter is not.
ENDED = ("improved", "eased", "fault_ended", "stayed_away")
LINGERS = ("told_otherwise", "still_in_breach")
#: A period with less than this share of the rows that showed a finding could well miss it.
ENOUGH_ROWS = 0.5
_SIDE_FILES = {own.file[0] for own in ANALYSES if own.file}


class Absence(NamedTuple):
    outcome: str
    sentence: str


def absence(finding: Finding, then: Reading, now: Reading) -> Absence:
    """`finding` is as `then` reported it."""
    if now.is_open:
        return Absence("open", "The period is still open, so that shows nothing yet.")
    if now.findings is None:
        return Absence("not_checked", now.lack)
    try:
        return _judged(finding, then, now, list(now.findings.values()))
    except DataError as error:
        return Absence("not_checked", str(error))


def _judged(finding: Finding, then: Reading, now: Reading, others: list[Finding]) -> Absence:
    if not now.size:
        return Absence("not_checked", "The period has no decisions.")
    if other := next((own for own in others if _tells_the_same(finding, own)), None):
        return Absence("told_otherwise", f"A finding on the same group or figure stands: {other.id}.")
    if finding.question != "log" and (why := _unchecked(finding, then, now, others)):
        return Absence("not_checked", why)
    same = next((own for own in others if own.id == finding.id), None)
    before, figure = _figure(finding, then), _figure(finding, now)
    if figure and figure.known and figure.verdict == "breach":
        return Absence("still_in_breach", f"{_stated(figure)}, which is still past its limit.")
    if same and same.severity == "undecided":
        return Absence("too_little_evidence", "There is too little evidence to tell.")
    if before and not (figure and figure.known) and finding.question != "log":
        return Absence("not_checked", f"Its figure, the {uncapital(before.title)}, could not be worked out.")
    if figure and (figure.verdict == "insufficient_evidence" or figure.status == "small_sample"):
        return Absence("too_little_evidence", f"{_stated(figure)}: too little evidence to tell.")
    if before and figure and _improved(before, figure):
        return Absence("improved", f"{_stated(figure)}, against {before.text} before.")
    if now.size < ENOUGH_ROWS * then.size:
        return Absence("too_little_evidence", f"It has {now.size:,} rows, against {then.size:,} that showed it.")
    if same:
        return Absence("eased", f"It is now rated “{same.label}”.")
    if finding.question == "log":
        return Absence("fault_ended", "The checks no longer find this fault.")
    if finding.question == "fairness" and (rest := next(filter(_stands_for_several, others), None)):
        return Absence("told_otherwise", f"It may be among the further differences of {rest.id}.")
    if any(own.severity == "undecided" and finding.attribute in _attributes(own) for own in others):
        return Absence("too_little_evidence", f"Differences by {finding.attribute} remain open.")
    unclear = f" {_stated(figure)}: no clear improvement on {before.text}." if before and figure else ""
    return Absence("not_found", f"It was not found again, which does not rule it out.{unclear}")


def _stands_for_several(finding: Finding) -> bool:
    """A report with many gaps tells the lesser ones together, under no attribute."""
    return finding.question == "fairness" and finding.severity in PRESSING and not finding.attribute


def _attributes(finding: Finding) -> list[str]:
    return [finding.attribute, *finding.attribute.split(", ")] if finding.attribute else []


def _tells_the_same(finding: Finding, other: Finding) -> bool:
    """A report tells a group's gap by one figure, and folds a pattern into a gap that says the same."""
    if other.severity not in PRESSING or (finding.unit and other.unit and finding.unit != other.unit):
        return False
    if finding.group and other.group:
        of_a_gap = other.question == "fairness" and (finding.question == "fairness" or not finding.metric)
        same_group = (finding.attribute, finding.group) == (other.attribute, other.group)
        return same_group and finding.question != "log" and (of_a_gap or finding.metric == other.metric != "")
    same_figure = (finding.metric, finding.subject, finding.construct) == (other.metric, other.subject, other.construct)
    same_attribute = finding.attribute == other.attribute or not (finding.attribute and other.attribute)
    return bool(finding.metric) and same_figure and same_attribute and finding.question == other.question


def _unchecked(finding: Finding, then: Reading, now: Reading, others: list[Finding]) -> str:
    assert then.folder
    assert now.folder
    before, design = then.folder.design, now.folder.design
    if any(before.get(name) != design.get(name) for name in (*MEANING, "limits", "further_limits", "strata")):
        return "The settings differ from those under which it was found."
    if any(own.question == "log" and own.severity == "serious" for own in others):
        return "A serious fault in the log puts the period's findings in doubt."
    definition = DEFINITIONS.get(finding.metric)
    on_outcomes = rests_on_outcomes(finding.metric, definition) if definition else finding.question == "accuracy"
    fewer = any(_lacks_outcomes(own) and own.id not in (then.findings or ()) for own in others)
    if on_outcomes and (design.get("few_mature") or fewer):
        return "Outcomes are not known for enough of the period's cases."
    if not finding.metric:
        unanswered = any(own.key == finding.question and not own.checked for own in now.folder.answers() or ())
        if unanswered or _SIDE_FILES & (then.folder.files - now.folder.files):
            return "An analysis that ran when it was found could not run."
    if finding.unit and (table := now.folder.table(OVERRIDES)) is not None:
        tested = table.filter(pl.col("p_value").is_not_null(), unit=finding.unit, attribute=finding.attribute)
        if finding.group not in tested["group"]:
            return "The unit has too few of this group's cases to be tested."
    return ""


def _lacks_outcomes(finding: Finding) -> bool:
    """Whether it says that outcomes are few, still arriving, or known only after some decisions."""
    return finding.metric == "outcome_coverage" and finding.severity in (*PRESSING, "undecided")


def _figure(finding: Finding, reading: Reading) -> Figure | None:
    """A finding names the group that is worse off even where its figure is a gap across all groups."""
    if finding.metric not in DEFINITIONS:
        return None
    rows: pl.DataFrame = with_todays_columns(reading.figures)
    about: dict[str, Any] = {name: getattr(finding, name) or None for name in ("attribute", "construct", "stratum")}
    by_group = rows.filter(pl.col("group").is_not_null(), metric=finding.metric).height
    group = finding.group if finding.group and by_group else None
    found = read_figures(row_of(rows, Figure(finding.metric, finding.subject, group=group, **about)))
    return found[0] if found else None


def _improved(before: Figure, now: Figure) -> bool:
    """Clearly within a limit that it breached, or nearer parity with the two intervals apart."""
    if not same_yardstick(now, before):
        return False
    if now.verdict == "within" and before.verdict == "breach":
        return True
    if now.floored or now.metric.endswith("_ratio"):
        return before.point < 1 and now.low > before.high
    return now.metric.endswith("_gap") and now.high < before.low


def _stated(figure: Figure) -> str:
    return f"The {uncapital(figure.title)} is {figure.stated}"
