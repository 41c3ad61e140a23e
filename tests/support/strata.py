"""Logs with strata, written as counts that can be checked by hand."""

import polars as pl

import empath_audit
from support.logs import settings

#: Berkeley's graduate admissions of 1973 (Bickel, Hammel and O'Connell, 1975): admitted and applied.
BERKELEY = {
    "A": {"men": (512, 825), "women": (89, 108)},
    "B": {"men": (353, 560), "women": (17, 25)},
    "C": {"men": (120, 325), "women": (202, 593)},
    "D": {"men": (138, 417), "women": (131, 375)},
    "E": {"men": (53, 191), "women": (94, 393)},
    "F": {"men": (22, 373), "women": (24, 341)},
}


def rows_of(strata):
    """From each job's groups, with how many were approved of how many."""
    rows = [
        (job, sex, "approve" if index < approved else "decline")
        for job, groups in strata.items()
        for sex, (approved, applied) in groups.items()
        for index in range(applied)
    ]
    return pl.DataFrame(rows, {"job": pl.String, "sex": pl.String, "human": pl.String}, orient="row")


def audit_strata(rows, columns=None, **top):
    given = settings({"model": None} | (columns or {}), **({"groups": {"sex": "sex"}, "strata": ["job"]} | top))
    return empath_audit.audit(rows_of(rows) if isinstance(rows, dict) else rows, given)


def row(result, metric, group=None, stratum=None, subject="human", attribute="sex"):
    identity = {"metric": metric, "subject": subject, "attribute": attribute, "group": group, "stratum": stratum}
    matches = (pl.col(name).eq_missing(value) for name, value in identity.items())
    return result.metrics.row(by_predicate=pl.all_horizontal(matches), named=True)


def numbers(figure):
    return figure["value"], figure["ci_low"], figure["ci_high"]
