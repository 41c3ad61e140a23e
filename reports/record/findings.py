"""Findings about the log itself."""

from dataclasses import replace
from typing import Any

import polars as pl

from empath_audit.ingest.accounting import Accounting
from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import counted, listed, percent, quoted, share
from empath_audit.reports.disparities import MATERIAL_GAP
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.picture import picture
from empath_audit.reports.record.coverage import said, thin
from empath_audit.stats.intervals import ALPHA, exact_interval


def find(evidence: Evidence) -> list[Finding]:
    of_rows = (_blocked, _no_data, _copies, _uneven_quarantine, _uneven_blanks)
    of_outcomes = (_selective_outcomes, _few_outcomes, _no_known_outcome)
    return [finding for check in (*of_rows, *of_outcomes) if (finding := check(evidence))]


def _blocked(evidence: Evidence) -> Finding | None:
    inputs = evidence.content.accounting.inputs
    blocked = [item for item in inputs if item.status == "blocked"]
    if not blocked:
        return None
    rows = sum(item.rows_read or 0 for item in blocked)
    return Finding(
        "serious",
        "Part of the log is missing from this audit",
        f"{len(blocked):,} of {counted(len(inputs), 'input')} could not be used "
        f"({listed([item.source for item in blocked], most=3)}), so every figure leaves out "
        f"{counted(rows, 'row') if rows else 'whatever is in there'}.",
        "Correct the input or the settings, as the row accounting explains, and run the audit again.",
        "rows",
        affected=rows,
        topic="blocked_input",
        undermines=True,
        step="Do not take these figures to cover every decision.",
    )


def _copies(evidence: Evidence) -> Finding | None:
    """With a key, a join's copies are duplicates. Without one they pass for further evidence."""
    added = evidence.content.accounting.rows.added
    if not added or "case_id" in evidence.roles:
        return None
    return Finding(
        "warning",
        "The query multiplies rows",
        f"The query added {counted(added, 'row')}. If they are copies, they count twice, and every interval is too "
        "narrow.",
        "Check that each row has one match in the side table, or map `case_id` so that copies count once.",
        "rows",
        topic="multiplied_rows",
        undermines=True,
        step="Do not rely on the intervals until the added rows are explained.",
    )


def _no_data(evidence: Evidence) -> Finding | None:
    if evidence.results.judgements:
        return None
    rows = evidence.content.accounting.rows
    return Finding(
        "serious",
        "No data",
        f"There are no decisions to audit ({counted(rows.read, 'row')} read, {rows.filtered:,} filtered out, "
        f"{rows.quarantined:,} quarantined). This is not a pass: nothing was checked.",
        "Check that the export ran, and that the source and any query select the rows that you expect.",
        "rows",
        topic="no_data",
        undermines=True,
        step="Do not read this as a pass.",
    )


def _loses_most(groups: pl.DataFrame) -> tuple[float, dict[str, Any]]:
    """The group that has most clearly `lost` more of its `n` rows than the rest of its attribute, and by what margin.

    The unknown group is left out: a row that is too broken to read has no group, so that group always loses most.
    """
    alpha = ALPHA / max(groups.height, 1)  # every group gets a look
    groups = (
        groups.filter(pl.col("group") != UNKNOWN)
        .with_columns((pl.col("lost", "n").sum().over("attribute") - pl.col("lost", "n")).name.prefix("other_"))
        .filter(pl.col("lost") > 0, pl.col("other_n") > 0)
    )
    margins = [
        (_exact(row["lost"], row["n"], alpha)[0] - _exact(row["other_lost"], row["other_n"])[1], row)
        for row in groups.iter_rows(named=True)
    ]
    return max(margins, key=lambda pair: pair[0], default=(0.0, {}))


def _uneven_blanks(evidence: Evidence) -> Finding | None:
    """Rates leave out rows without a decision, so an export that writes a refusal as a blank flatters a group."""
    results, accepted = evidence.results, evidence.content.accounting.by_group
    if results.judgements > (evidence.content.accounting.cases or evidence.content.accounting.rows.accepted or 0):
        return None  # a row holds several judgements, and the accounting counts rows
    metric = "favourable_rate" if evidence.favourable else "selection_rate"
    for subject in evidence.deciders:
        if not evidence.attributes or (subject == "model" and results.cases < results.judgements):
            continue  # the model's rates count cases, and the accounting counts rows
        if subject == "human" and (evidence.design.automatic or evidence.design.stages or evidence.design.labellers):
            continue  # the settings say why people did not decide every case
        decided = pl.concat(evidence.figures.rows(metric, subject, name) for name in evidence.attributes)
        margin, worst = _loses_most(
            decided.filter(pl.col("status") != "withheld")
            .join(accepted, on=["attribute", "group"], maintain_order="left")
            .select("attribute", "group", lost=pl.col("accepted") - pl.col("n"), n="accepted")
        )
        if margin > MATERIAL_GAP:
            size = counted(worst["n"], evidence.content.accounting.unit)
            whom = f"{worst['attribute']} {quoted(worst['group'])}"
            return Finding(
                "warning",
                f"Decisions by {NAMES[subject]} are missing more often for {whom}",
                f"For {whom}, {worst['lost']:,} of {size} hold no decision by {NAMES[subject]}: "
                f"{share(worst['lost'], worst['n'])}, against {share(worst['other_lost'], worst['other_n'])} for the "
                "other groups. Rates leave those rows out, so the groups may not be comparable.",
                "Find out which cases get no decision. If a blank stands for one, fill it in with `query`.",
                "fairness",
                subject=subject,
                attribute=worst["attribute"],
                group=worst["group"],
                affected=worst["lost"],
                topic="uneven_blanks",
                step="Find out which cases get no decision.",
            )
    return None


def most_quarantined(accounting: Accounting) -> tuple[float, dict[str, Any]]:
    size = pl.col("accepted") + pl.col("quarantined")
    return _loses_most(accounting.by_group.select("attribute", "group", lost="quarantined", n=size))


def _uneven_quarantine(evidence: Evidence) -> Finding | None:
    margin, worst = most_quarantined(evidence.content.accounting)
    if margin <= 0:
        return None
    whom = f"{worst['attribute']} {quoted(worst['group'])}"
    low, high = _exact(worst["lost"], worst["n"])
    return Finding(
        "serious" if margin > 0.05 else "warning",
        f"Unusable rows are concentrated in {whom}",
        f"For {whom}, {worst['lost']:,} of {counted(worst['n'], evidence.content.accounting.unit)} went to quarantine: "
        f"{share(worst['lost'], worst['n'])} (95% interval {percent(low)} to {percent(high)}), "
        f"against {share(worst['other_lost'], worst['other_n'])} for the other groups. "
        "Its figures may not represent it.",
        "Find out from the quarantine file why these rows fail, correct them, and run the audit again.",
        "rows",
        attribute=worst["attribute"],
        group=worst["group"],
        affected=worst["lost"],
        topic="uneven_quarantine",
        step="Find out why these rows are unusable.",
    )


def _exact(events: int, n: int, alpha: float = ALPHA) -> tuple[float, float]:
    low, high = exact_interval(events, n - events, alpha)
    return float(low), float(high)


def _selective_outcomes(evidence: Evidence) -> Finding | None:
    design, selection = evidence.design, evidence.results.selection
    if selection is None or not evidence.results.judgements:
        return None
    revealing = listed([quoted(design.classes[index]) for index in design.outcome_observed_when], joiner="or")
    subject = evidence.subjects[0]
    cause = (
        f"The outcome is seen only when the decision that took effect was {revealing}"
        if selection == "declared"
        else "How often the outcome is known differs clearly with the decision"
    )
    coverage = evidence.figures.get("outcome_coverage", subject)
    extent = f"; it is known for {replace(coverage, observed_only=False).stated} of the decisions of {NAMES[subject]}"
    return Finding(
        "warning",
        "Outcomes depend on the decision",
        f"{cause}{extent if coverage.known else ''}. "
        "Accuracy and error rates hold for those cases only, and may be quite different for the rest.",
        "Do not quote error rates as true of all cases. Get outcomes for a random sample of those that have none."
        + (" If the decision itself hides the outcome, set `outcome_observed_when`." * (selection == "detected")),
        "limits",
        "outcome_coverage",
        subject,
        topic="selective_outcomes",
        answer="whether an outcome is known depends on the decision",
        picture=picture("Share of decisions", [("With an outcome", replace(coverage, observed_only=False))]),
        step="Do not quote error rates as true of all cases. Get outcomes for a random sample of those that have none.",
    )


def _few_outcomes(evidence: Evidence) -> Finding | None:
    """Where outcomes are selective, the finding on that gives their share."""
    if evidence.results.selection is not None or not (coverage := thin(evidence)):
        return None
    young = bool(evidence.design.matures_after)  # those that are due have come, or they would count as selective
    return Finding(
        "note" if young else "warning",
        "Accuracy and error rates rest on few outcomes",
        said(evidence, coverage) + " The others are mostly too young for one." * young,
        "Look again when more cases have come of age."
        if young
        else "Find out how these cases came to have an outcome. Unless they are a random sample, load the rest.",
        "rows",
        topic="few_outcomes",
        step="Look again when more cases have come of age."
        if young
        else "Find out how these cases came to have an outcome.",
    ).on(coverage)


def _no_known_outcome(evidence: Evidence) -> Finding | None:
    coverage = [evidence.figures.get("outcome_coverage", subject) for subject in evidence.subjects]
    if evidence.design.labelled or not coverage or any(figure.value != 0 for figure in coverage):
        return None
    return Finding(
        "warning",
        "No outcome is known",
        f"An outcome column is mapped, but none of the {counted(evidence.results.judgements, 'row')} has a usable "
        "outcome, so nothing can be said about who was right.",
        "Check the outcome's column and its `values`, or run the audit again when outcomes have arrived.",
        "rows",
        "outcome_coverage",
        topic="no_outcome",
        step="Look again when outcomes have arrived.",
    )
