"""Findings on how totals were made, and on limits at each construct's cut-off."""

from collections.abc import Iterator

import polars as pl

from empath_audit.analyses.limits.book import is_disparity
from empath_audit.ingest.accounting import TotalCheck
from empath_audit.prose import amount, counted, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import read_figures
from empath_audit.reports.finding import Finding

_WHOSE = {"human": "people's", "model": "the model's", "outcome": "the reference"}
_RULES = {"zero": "counted as zero", "prorate": "taken as the mean of the answered ones"}


def added_to(earlier: list[Finding], evidence: Evidence) -> list[Finding]:
    totals = [finding for check in evidence.content.accounting.totals for finding in _total(check)]
    return [*earlier, *totals, *_breaches(evidence)]


def _total(check: TotalCheck) -> Iterator[Finding]:
    where = f"In {_WHOSE[check.role]} ratings of {quoted(check.construct)}"
    if check.differ:
        yield Finding(
            "warning",
            "Stated totals differ from the sum of their items",
            f"{where}, the stated total differs from the sum of its items in {check.differ:,} of "
            f"{counted(check.compared, 'rating')} that have both. The figures use the total as stated.",
            "Check which of the two is acted on. To audit the sum, leave the stated total out of the settings.",
            "rows",
            subject=check.role,
            construct=check.construct,
            affected=check.differ,
            topic="stated_total",
            step="Check which of the two is acted on.",
        )
    if check.filled or check.left_out:
        parts = [
            f"{check.filled:,} had blank items {_RULES.get(check.blanks)}" if check.filled else "",
            f"{check.left_out:,} got no total, for want of an item" if check.left_out else "",
        ]
        yield Finding(
            "note",
            "Some totals have blank items",
            f"{where}, {' and '.join(filter(None, parts))}.",
            "Check that `blanks` is the rule that the instrument prescribes.",
            "rows",
            subject=check.role,
            construct=check.construct,
            affected=check.filled + check.left_out,
            topic="blank_items",
            step="Check that the rule for blank items is the one that the instrument prescribes.",
        )


def _breaches(evidence: Evidence) -> Iterator[Finding]:
    """The findings on groups cover the construct that `judgements` holds. These are the others'."""
    keys = ["metric", "subject", "attribute", "value", "n"]
    breaches = evidence.results.figures.filter(pl.col("group").is_null(), verdict="breach")
    others = breaches.drop_nulls("construct").join(breaches.filter(pl.col("construct").is_null()), keys, "anti")
    for breach in (
        own for own in read_figures(others.sort("construct", *keys)) if is_disparity(own.metric, own.subject)
    ):
        yield Finding(
            "serious",
            "A limit is breached at a cut-off",
            f"At the cut-off of {quoted(breach.construct or '')}, {_WHOSE[breach.subject]} ratings breach a limit "
            f"across {quoted(breach.attribute or '')}. {breach.title}: {amount(breach.point, breach.unit)} "
            f"(95% interval {breach.interval}).",
            "Find this construct's rows in `metrics.csv`, which name the groups at either end.",
            "method",
            question="fairness",
        ).on(breach)
