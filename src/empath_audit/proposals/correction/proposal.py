"""Says whether a fitted correction is worth adopting, with the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import polars as pl

from empath_audit.proposals.correction.fit import Correction
from empath_audit.proposals.correction.trial import Gain, Gap, gain, gaps, gaps_table, unmet, widened, worst_gain
from empath_audit.proposals.proposal import Proposal
from empath_audit.proposals.rows import for_version, is_selective
from empath_audit.prose import MINUS, amount, counted, listed, percent, quoted
from empath_audit.settings.model import Settings

TITLE = "Correction of the model"


def propose(correction: Correction, rows: pl.DataFrame, settings: Settings) -> Proposal:
    body = correction.body
    chosen = pl.when(correction.log_odds(correction.later) >= 0).then(pl.lit(body["positive"]))
    later = correction.later.with_columns(corrected=chosen.otherwise(pl.lit(body["negative"])))
    parts = {"All later cases": later} | {own.name: later.filter(own.holds()) for own in correction.inputs}
    gains = {name: found for name, cases in parts.items() if (found := gain(cases))}
    overall, measured = gains["All later cases"], list(gaps(later, settings))
    selective = is_selective(rows, settings)
    worst = worst_gain(later) if selective else None
    obstacle = _obstacle(overall, worst, measured, unmet(later, measured, settings))
    result = (
        f"On {counted(overall.cases, 'later case')} with an outcome, the correction is right in "
        f"{percent(overall.corrected)} and the current model in {percent(overall.current)}."
    )
    fair = "and no fairness gap widens beyond noise" if measured else "but no fairness gap could be measured"
    terms = [("Baseline", body["intercept"]), ("Logged score, per unit", body["score"]["coefficient"])]
    terms += [(own["name"], own["coefficient"]) for own in body["patterns"]]
    tables = [
        {
            "caption": f"Accuracy on cases after {correction.fitted_through}",
            "columns": ["Cases", "With an outcome", "Current", "Corrected", "Gain in points (99% interval)"],
            "rows": [[name, *_cells(own)] for name, own in gains.items()],
        },
        {
            "caption": f"The correction, in log-odds of {quoted(body['positive'])}, "
            f"fitted on {counted(correction.fitted_on, 'case')} through {correction.fitted_through}",
            "columns": ["Term", "Adds"],
            "rows": [[name, f"{value:+.3f}".replace("-", MINUS)] for name, value in terms],
        },
        gaps_table("Gaps between groups on the later cases, in points", "Current", "Corrected", measured),
    ]
    protected = any(own.protected for own in correction.inputs)
    advice = (
        "The correction is not advised, since it tests a protected attribute" if protected else "Adopt the correction"
    )
    return Proposal(
        "correction",
        TITLE,
        f"No change is recommended: {obstacle}. {result}"
        if obstacle
        else f"{advice}. {result} The gain is beyond noise, {fair}.",
        None if obstacle else body,
        list(_warnings(correction, measured, settings, selective=selective)),
        [table for table in tables if table["rows"]],
        figures={
            "fitted_through": str(correction.fitted_through),
            "model": body,
            "accuracy": asdict(overall),
            "worst_gain": worst,
            "gaps": [asdict(own) for own in measured],
            "biases": [asdict(own) for own in correction.biases],
        },
        protected=protected,
    )


def _obstacle(overall: Gain, worst: float | None, measured: Sequence[Gap], missed: str) -> str | None:
    if overall.low <= 0:
        return "the correction does not beat the current model beyond noise"
    if worst is not None and worst <= 0:
        return "the gain could be undone by the changed decisions whose outcome is never seen"
    if wider := widened(measured):
        return f"the correction would widen the gap in {wider}"
    if missed:
        return f"the corrected decisions would miss the constraint under thresholds, across {missed}"
    return None


def _cells(own: Gain) -> list[str]:
    change, low, high = (amount(value, "points") for value in (own.corrected - own.current, own.low, own.high))
    return [f"{own.cases:,}", percent(own.current), percent(own.corrected), f"{change} ({low} to {high})"]


def _warnings(correction: Correction, measured: Sequence[Gap], settings: Settings, *, selective: bool) -> Iterator[str]:
    if selective:
        yield "Outcomes depend on the decision, so the fit, the accuracies and the error rates hold for observed cases."
    if settings.automatic:
        yield "Accuracies are the model's own. What is learned from people comes from the referred cases only."
    if correction.only_too_new:
        yield "No pattern is an input yet: each was confirmed by a period that ended after the cases it is fitted on."
    if not settings.groups:
        yield "The settings name no groups, so fairness was not checked."
    elif unchecked := [name for name in settings.observed_groups if sum(own.attribute == name for own in measured) < 3]:
        yield f"Too few later cases lie in two groups to check every gap by {listed(unchecked)}."
    if settings.probable_groups:
        yield f"Fairness by {listed(list(settings.probable_groups))} was not checked: it is known only by probability."
    if any(own.protected for own in correction.inputs):
        yield "This correction tests a protected attribute, which is unlawful in some settings. Take legal advice."
    for bias in correction.biases:
        yield f"{bias} The fit leans away from people there, except in segments where they proved right."
    if version := correction.body.get("model_version"):
        yield for_version(version)
    if "model_improvement" not in settings.scope.purposes:
        yield "The scope's purposes do not name model_improvement. Add it before you change a model with this data."
