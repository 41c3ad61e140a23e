"""What the model does to people's decisions."""

from collections.abc import Iterator, Sequence

from empath_audit.analyses.traces.counting import MIN_DRIFT_DAYS
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Table, Text, grid, listing
from empath_audit.reports.blocks.omissions import lacking, not_allowed
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, Row
from empath_audit.reports.referred import referred_only

RELIANCE = ("switch_rate", "relative_ai_reliance", "relative_self_reliance", "advice_effect", "weight_of_advice")
REVIEW_TIMES = ("median_response_seconds", "short_review_rate")
CHECKING = ("agreement_when_model_wrong", "quick_agreement_when_model_wrong")
DRIFT = ("agreement_drift", "adjusted_agreement_drift")
MOST_GROUPS = 12

_DILUTED = (
    "Rows where the advice was withheld count in every figure here, so people who saw it may defer more than these "
    "figures show. To measure them alone, keep only their rows with a query."
)
_LABELS = {
    "agreement": "All decisions",
    "agreement_when_model_wrong": "When the model was wrong",
    "quick_agreement_when_model_wrong": "When it was wrong, and the review took under 10 s",
    "switch_rate": "Came round to the model",
    "relative_ai_reliance": "Came round when the model was right",
    "relative_self_reliance": "Held firm when they were right",
    "agreement_drift": "Raw",
    "adjusted_agreement_drift": "Adjusted",
}


def section(evidence: Evidence) -> Section | None:
    if evidence.design.labellers:
        return None
    if evidence.design.ratings and not (evidence.at_cutoff and "advice_shown" in evidence.roles):
        return None
    what, title = "the model's influence on people", "What the model does to people"
    if omission := not_allowed(evidence, what, "influence", "human", "model", in_scope=evidence.design.influence):
        return Section("influence", title, [omission])
    blocks = [*_checking(evidence), _reliance(evidence), _shown(evidence), _drift(evidence)]
    blocks.sort(key=lambda block: isinstance(block, Omission))
    diluted = [Text(_DILUTED, caution=True)] * evidence.figures.has("advice_agreement_effect", "pair")
    return Section("influence", title, [*referred_only(evidence), *diluted, *blocks])


def _overall(evidence: Evidence, metrics: Sequence[str]) -> list[Figure]:
    return evidence.figures.present(metrics, "pair", "human")


def _rows(figures: Sequence[Figure]) -> list[Row]:
    return [(_LABELS[figure.metric], [figure]) for figure in figures if figure.metric in _LABELS]


def _by_group(evidence: Evidence, caption: str, metrics: Sequence[str]) -> Iterator[Table]:
    figures = evidence.figures
    shown = [figure for figure in figures.present(metrics, "pair") if figure.known]
    if shown and evidence.attributes:
        rows, cuts = figures.of_large_groups([(own.metric, "pair") for own in shown], MOST_GROUPS, figures.sizes)
        yield grid(f"{caption}, by group", ["Group", *(own.title for own in shown)], rows, *cuts)


def _checking(evidence: Evidence) -> Iterator[Block]:
    figures = _overall(evidence, ("agreement", *CHECKING, *REVIEW_TIMES))
    if omission := lacking(evidence, "agreement when the model was wrong, a sign of rubber-stamping", "outcome"):
        if _overall(evidence, REVIEW_TIMES):
            yield listing("Agreement and review times", figures)
        yield omission
        return
    yield Chart(
        "Is review a check on the model?",
        "How often people agreed with the model: overall, and where it turned out to be wrong.",
        "High agreement alone proves nothing, since a good model earns it. The signs of rubber-stamping are agreement "
        "near 100% even when the model is wrong, together with very short reviews.",
        "If few of the model's errors are caught, give reviewers more time, or ask for their view before showing it.",
        [interval_panel("Agreement with the model", _rows(figures))],
        [
            listing("Agreement and review times", figures),
            *_by_group(evidence, "Agreement", ("agreement", CHECKING[0])),
        ],
    )


def _reliance(evidence: Evidence) -> Block:
    figures = _overall(evidence, RELIANCE)
    if not evidence.figures.has("switch_rate", "pair"):
        if figures:
            return listing("Reliance on the model", figures)
        why = "The settings name no decision made before seeing the model's."
        return Omission("how often people change their minds", why, "Set `columns.human_initial`.")
    unweighted = (
        " The weight of advice is left out: it needs the model's score and people's first and final scores, all on "
        "one declared range."
    )
    return Chart(
        "Changes of mind",
        "What people did when their first decision differed from the model's."
        + unweighted * (not evidence.figures.has("weight_of_advice", "pair")),
        "People who use advice well come round when the model is right and hold firm when they are. If the two rates "
        "add up to about 100%, they take good and bad advice alike.",
        "If people cannot tell good advice from bad, show them where the model tends to fail.",
        [interval_panel("Of first decisions that differed from the model's", _rows(figures))],
        [listing("Reliance on the model", figures), *_by_group(evidence, "Reliance", RELIANCE)],
    )


def _shown(evidence: Evidence) -> Block:
    metric = "advice_agreement_effect"
    if not (figures := _overall(evidence, [metric])):
        why = "The settings do not say where the advice was shown."
        return Omission("the effect of showing the advice", why, "Set `columns.advice_shown`.")
    reading = (
        "The settings declare the split random, so the difference is the effect of seeing the advice."
        if evidence.design.randomised
        else "The split is not declared random, so the cases themselves may explain the difference."
    )
    return Chart(
        "With and without the advice",
        "Agreement with the model where people saw its advice, minus agreement where they did not.",
        reading,
        "More agreement is a gain only if the model is the more accurate: read this beside who was right.",
        [interval_panel("Agreement gained", [("All decisions", figures)], (0, "No difference"))],
        [listing("Effect of showing the advice", figures), *_by_group(evidence, "Agreement gained", [metric])],
    )


def _drift(evidence: Evidence) -> Block:
    if not (figures := _overall(evidence, DRIFT)):
        why = f"It needs rows with both decisions that span at least {MIN_DRIFT_DAYS} days."
        remedy = "Audit a longer period." if evidence.content.first_day else "Set `columns.decided_at`."
        return Omission("drift toward the model", why, remedy)
    return Chart(
        "Drift toward the model",
        "Agreement in the later half of the days, minus agreement in the earlier half.",
        "A better model or easier cases raise agreement with no change in people. The second figure compares only "
        "cases that are alike in the ways listed under the table. Unrecorded changes can move it too.",
        "If the adjusted figure rises, check whether reviews have grown shorter, and whether the model changed.",
        [interval_panel("Change in agreement", _rows(figures), (0, "No change"))],
        [listing("Change in agreement", figures)],
    )
