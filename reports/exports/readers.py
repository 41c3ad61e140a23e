"""What an export's reader is told of a period, as against what only its operator is.

Findings, omissions and doubts have a field for each of the two. Other sentences were stored as plain text, by this
release or an earlier one. Such a warning reaches the reader only if it is listed here, and is otherwise counted.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from empath_audit.analyses.patterns.rules import Search
from empath_audit.ingest.accounting import Accounting
from empath_audit.metrics.doubt import Doubt
from empath_audit.prose import capital, counted
from empath_audit.reports.content import ReportInput

#: How a stored warning starts, and what the reader is told of it.
_WARNINGS = {
    r"(.* withdrawn|The withdrawal from .* was undone) on \d{4}-\d\d-\d\d(, with the reason .*)?\.$": r"\g<0>",
    r"Further withdrawals, .*: ([\d,]+)": r"Further withdrawals of rows: \1.",
    r".* is left out: it is a copy of .*, which was withdrawn\.$": r"\g<0>",
    r"When the workspace was restored or rebuilt, .*": r"\g<0>",
    r"Rows that have vanished .*, and still count: [\d,]+\.": r"\g<0>",
    r"Older rows of .* that this run did not check for changes: .* missing from the figures\.": r"\g<0>",
    r"Rows left out because of an erasure, .*": r"\g<0>",
    r"The figures leave out .*quarantined row.*": r"\g<0>",
    r".* differ in format and have [\d,]+ rows each\. If they are copies, [^.]*\.": r"\g<0>",
    r"The names .* differ only in [a-z ]+, and stand for different groups\.": r"\g<0>",
    r"Newer rows of .* that do not count, because .* ranks higher: [\d,]+\.": r"\g<0>",
    r"Rows that the table of \S+ holds more than once, .*: ([\d,]+)\.": (
        r"Rows that the log holds more than once, with other values and nothing to say which is later: \1."
    ),
    r"The column for \S+ is absent from (.*), so it counts as blank there": (
        r"A column that the audit reads is absent from \1, so it counts as blank there."
    ),
    r"([\d,]+ stored \w+) were read under earlier settings": r"\1 were read under earlier settings, and count as then.",
    r"([\d,]+) rows of the outcomes source match no decision": r"\1 outcomes match no decision, and are not used.",
    r"The outcomes source has had no file so far": "No file of outcomes has arrived so far.",
    r"Outcomes set aside because their decision is not in \w+: ([\d,]+ of [\d,]+)": (
        r"Outcomes set aside because the organisation holds that none can be seen after such a decision: \1."
    ),
    r"(Outcomes set aside because their cases were decided after \S+) and so .*: ([\d,]+ of [\d,]+)": (
        r"\1 and so are too young to count: \2."
    ),
    r"(Answers from the review queue that a one-off audit does not count: [\d,]+\.)": r"\1",
    r"No case is marked .*, so all count as seen by a person\.": r"\g<0>",
}
#: The same for the `reason` of a figure. A revision's hash covers those, so they cannot be reworded where they arise.
_REASONS = {
    r"The group has fewer than \d+ of these decisions to compare\.": r"\g<0>",
    r"The reference group has too few of its rarer decision .* coefficients\.": r"\g<0>",
    r"The reference group's like cases are worth fewer than \d+ rows\.": r"\g<0>",
    r"A model of the factors did not converge\.": r"\g<0>",
    r"Under \d+% of the group's cases have like cases in the reference group\.": r"\g<0>",
    r"The factors and strata come to over .* and stratum\.": r"\g<0>",
    r"Factors are allowed for in the \d+ largest groups only\.": r"\g<0>",
    r"The weights go with the decision, .* would be biased\.": r"\g<0>",
    r"None of the .factors. could be used": "None of the factors could be used, so cases cannot be compared.",
    r"No case has a value in a column of .strata.": "No case has a stratum, so nothing says which cases are alike.",
    r"It needs cases that two people rated, or": "It needs cases that two people rated, or a known reliability.",
    r"(.*)Cases younger than outcome_matures_after( count here .*)": r"\1Cases too young for an outcome\2",
}
_QUARANTINE = {
    r"advice_shown is not one of its values": "it is unclear whether the advice was shown",
    r"construct is not one of those in": "the construct is not one of those audited",
    r"(.*), without .clip.$": r"\1",
    r"case_id( is .*)": r"the case's id\1",
    r"decided_at( is .*)": r"the time of the decision\1",
}
_CHANGES = {r"Settings changed: ": "The audit's settings changed."}
_FEATURES = ("Some of the log's features could not be read in full, so the search may have missed a pattern in them.",)


def for_readers(content: ReportInput) -> ReportInput:
    """With every figure as it was. A public version was built for its readers already."""
    results, changes = content.results, content.restatement
    stored = results.figures["reason"].drop_nulls().unique()
    reasons = pl.col("reason").replace({own: _told(own, _REASONS) or own for own in stored})
    details = tuple(
        replace(own, feature_notes=_FEATURES) if isinstance(own, Search) and own.feature_notes else own
        for own in results.details
    )
    figures = results.figures.with_columns(reasons) if len(stored) else results.figures
    return replace(
        content,
        results=replace(results, figures=figures, details=details),
        accounting=content.accounting if content.protected else _accounting(content.accounting),
        restatement=changes and replace(changes, reasons=tuple(_told(own, _CHANGES) or own for own in changes.reasons)),
    )


def taken_out(content: ReportInput) -> Iterator[str]:
    """The operator's wording of whatever `for_readers` tells otherwise."""
    told = for_readers(content)
    yield from (own for own in content.accounting.warnings if own not in told.accounting.warnings)
    yield from (f"{own.source} was blocked. {own.message}" for own in content.accounting.inputs if own.message)
    stored = content.results.figures["reason"].drop_nulls().unique(maintain_order=True)
    yield from (own for own in stored if "`" in own and _told(own, _REASONS))
    yield from search.feature_notes if (search := content.results.detail(Search)) else ()
    yield from (own for own in (content.restatement.reasons if content.restatement else ()) if _told(own, _CHANGES))


def _told(stored: str, wordings: dict[str, str]) -> str | None:
    matches = ((re.match(start, stored, re.DOTALL), wording) for start, wording in wordings.items())
    return next((match.expand(wording) for match, wording in matches if match), None)


def _doubt(doubt: Doubt) -> Doubt:
    told = doubt.told or _told(doubt.sentence, _WARNINGS) or (doubt.brief and f"{capital(doubt.brief)}.")
    return replace(doubt, sentence=told, brief=doubt.brief.replace("matches `automatic`", "is marked as automatic"))


def _accounting(accounting: Accounting) -> Accounting:
    doubts = {own.sentence: _doubt(own).sentence for own in accounting.doubts}
    told = [doubts.get(own) or _told(own, _WARNINGS) for own in accounting.warnings]
    others = told.count(None)
    rest = (
        f"The software gave the organisation {counted(others, 'further warning' if any(told) else 'warning')} on how "
        "the log was read, which could bear on the figures. The organisation can supply the wording."
    )
    reasons = [_told(own, _QUARANTINE) or own for own in accounting.by_reason["reason"]]
    return replace(
        accounting,
        warnings=(*dict.fromkeys(filter(None, told)), *[rest] * bool(others)),
        doubts=tuple(own for own in map(_doubt, accounting.doubts) if own.sentence),
        inputs=tuple(replace(own, message=own.message and "It could not be used.") for own in accounting.inputs),
        by_reason=accounting.by_reason.with_columns(reason=pl.Series(reasons, dtype=pl.String)),
    )
