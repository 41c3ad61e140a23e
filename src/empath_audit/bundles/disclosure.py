"""Disclosure control: builds the public version of a period from an allow-list. What is not named here is left out."""

from collections.abc import Iterator
from dataclasses import asdict, astuple, replace
from math import nan
from typing import Any

import polars as pl

from empath_audit.analyses.alternatives.record import SearchRecord
from empath_audit.analyses.by_texts import ORIGIN
from empath_audit.bundles.public.bands import BANDS, STEP, rounded
from empath_audit.bundles.public.rounding import named_groups, round_counts, step_of
from empath_audit.bundles.public.shown import public_figures
from empath_audit.bundles.snapshot import Snapshot
from empath_audit.ingest.accounting import QUARANTINE_BY_GROUP, QUARANTINE_BY_REASON, Accounting, Input, Rows
from empath_audit.metrics.caveats import selection_in_brief
from empath_audit.metrics.design import Attribute, Design
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.results import DECISION_TABLE, FIGURES, Results
from empath_audit.periods import Window
from empath_audit.prose import counted
from empath_audit.reports.content import WITHHELD_GROUPS, ReportInput
from empath_audit.reports.findings import find
from empath_audit.reports.public import pressing
from empath_audit.text import fold

_DOUBT = (
    "There is a warning about the data behind these figures, which is withheld.",
    "there is a warning about the data behind it, which is withheld",
)


def protect(snapshot: Snapshot, days: Window | None) -> Snapshot:
    """Its `counts` are bands. The period must have more than STEP cases."""
    content, exact = snapshot.content, snapshot.content.results
    exact = replace(exact, figures=exact.figures.filter(ORIGIN.is_null()))  # a part could be a few people's
    snapshot = replace(snapshot, content=replace(content, results=exact))
    step, named = step_of(snapshot), named_groups(snapshot)
    design = _design(content.design, named)
    figures, counts = public_figures(design, exact.figures, round_counts(snapshot), named, step)
    cases = rounded(exact.cases) or STEP
    table = [(human, model, rounded(n, step)) for human, model, n in exact.decision_table.rows()]
    results = Results(
        figures=figures,
        judgements=max(rounded(exact.judgements, step) or 0, cases),
        cases=cases,
        decision_table=pl.DataFrame(table, DECISION_TABLE, orient="row"),
        selection=exact.selection,
        inconsistent_cases=rounded(exact.inconsistent_cases) or 0,
        details=tuple(own.for_public() for own in exact.details if isinstance(own, SearchRecord)),
    )
    results = replace(results, caveats=tuple(_caveats(design, results, step, few_reviewers=exact.few_reviewers)))
    rows: dict[str, Any] = {name: rounded(n, step) for name, n in asdict(content.accounting.rows).items()}
    public = _content(content, design, results, Rows(**rows), days)
    return Snapshot(replace(public, rounding=step, pressing=pressing(find(content))), counts)


def beside_own_counts(snapshot: Snapshot, days: Window | None) -> Snapshot:
    """For a format that prescribes its counts. Beside those, any figure of the audit's could reveal more."""
    content, exact, rows = snapshot.content, snapshot.content.results, snapshot.content.accounting.rows
    if any(0 < abs(n) <= STEP for n in (*astuple(rows), rows.accepted - exact.judgements, rows.read - rows.accepted)):
        hidden: dict[str, Any] = dict.fromkeys(asdict(rows))
        rows = Rows(**hidden)
    results = Results(FIGURES.to_frame(), exact.judgements, exact.cases)
    public = _content(content, _design(content.design, named_groups(snapshot)), results, rows, days)
    return Snapshot(public, BANDS.to_frame(), snapshot.own_counts)


def _content(content: ReportInput, design: Design, results: Results, rows: Rows, days: Window | None) -> ReportInput:
    return ReportInput(
        system=content.system,
        design=design,
        results=results,
        accounting=_accounting(content.accounting, rows),
        timezone=content.timezone,
        version=content.version,
        settings_hash=content.settings_hash,
        columns=content.columns,  # without their rules, which can name a group that is withheld
        first_day=days.start if days else None,
        last_day=days.last if days else None,
        period=content.period,
        revision=content.revision,
        synthetic=content.synthetic,
        protected=True,
    )


def _design(design: Design, named: pl.DataFrame) -> Design:
    def public(attribute: Attribute) -> Attribute:
        groups, reference = tuple(named.filter(attribute=attribute.name)["group"]), attribute.reference
        if reference and fold(reference) not in map(fold, groups):
            reference = WITHHELD_GROUPS
        return Attribute(attribute.name, groups, reference)

    # A range that was not declared is two people's scores.
    scores = {subject: replace(score, low=nan, high=nan) for subject, score in design.scores.items()}
    strata = tuple(Attribute(column.name, ()) for column in design.strata)
    return replace(design, attributes=tuple(map(public, design.attributes)), scores=scores, strata=strata)


def _caveats(design: Design, results: Results, step: int, *, few_reviewers: bool) -> Iterator[str]:
    yield (
        f"This is a public version. Counts of 0 to {step} are withheld, with the names of such groups and all figures "
        f"made from scores. Any other count is given as the middle of a band of {step} or more, so totals may not "
        "add up. Figures come from those counts, and intervals and verdicts allow for the rounding. A withheld figure "
        "is neither zero nor a pass."
    )
    if design.weighted:
        yield "Rows have sampling weights, whose sums could reveal small counts, so every weighted figure is withheld."
    if design.by_model and design.sampled:
        yield (
            "Only a sample was labelled, within each of the model's decisions. Its weights could reveal small counts, "
            "so every figure that uses the labels is withheld."
        )
    elif design.sampled:
        yield "Only a sample was labelled, at random. Figures that use the labels rest on that sample."
    if len(design.origins) > 1:
        yield (
            "A model wrote some of the texts, and the figures of people's texts alone are withheld. The figures here "
            "pool both, so they may not hold for people, and no finding rests on them."
        )
    if design.factors:
        yield "The figures that allow for the factors are withheld. Gaps here are raw."
    if design.automatic:
        yield "Figures that involve people are on the cases that were referred to them only."
    if design.matures_after:
        yield f"Outcomes count only for cases that are at least {counted(design.matures_after, 'day')} old."
    if results.cases < results.judgements:
        yield "Figures of the model alone count each case once. The others count each judgement."
    if results.figures["n_effective"].is_not_null().any():
        yield "Intervals allow for rows that share a case or a reviewer."
    if few_reviewers:
        yield "Intervals of figures that involve people hold for these reviewers only."
    if results.selection:
        why = selection_in_brief(results.selection)
        yield f"{why}, so every figure that involves one holds for the observed cases only."


def _accounting(accounting: Accounting, rows: Rows) -> Accounting:
    """Whether each input could be used stays in sight. Its name, size and hash do not: a hash confirms a guess."""
    return Accounting(
        rows=rows,
        inputs=tuple(
            Input(f"input {number}", item.kind, "withheld", None, item.status)
            for number, item in enumerate(accounting.inputs, 1)
        ),
        by_reason=QUARANTINE_BY_REASON.to_frame(),
        by_group=QUARANTINE_BY_GROUP.to_frame(),
        warnings=("There are warnings about the data, which are withheld.",) if accounting.warnings else (),
        # Only their places: their words hold counts, and the names of groups.
        doubts=tuple(Doubt(*_DOUBT, own.roles, own.attribute, own.feature) for own in accounting.doubts),
    )
