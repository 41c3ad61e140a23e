"""The figures on the model's influence that follow from the table of decisions alone."""

from collections.abc import Iterator

import numpy as np

from empath_audit.metrics.agreement import complete, mean_lead
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Mask

ONE_DECISION_OBSERVED = (
    "Outcomes are known after only one human decision, so this figure would reflect that rule and not how people "
    "use the model."
)


def influence_figures(design: Design, cells: Cells) -> Iterator[FigureSet]:
    def share(metric: str, event: Mask, used: Mask, why_empty: str) -> FigureSet:
        return Rate.of(cells, (event, used)).figure(metric, "pair", why_empty)

    first, final, model = cells["human_initial"], cells["human"], cells["model"]
    both = (first >= 0) & (final >= 0)
    differed = both & (model >= 0) & (first != model)
    has_first = "human_initial" in design.deciders
    if has_first:
        yield share("switch_rate", final == model, differed, "No first decision differed from the model's.")
    if not design.has_outcome:
        return
    outcome = cells["outcome"]
    wrong = complete(cells) & (model != outcome)
    figures = [share("agreement_when_model_wrong", final == model, wrong, "The model is wrong in no complete row.")]
    if has_first:
        right = "No first decision differed from the model's where {} was right."
        gain = (final == outcome).astype(np.int64) - (first == outcome)
        figures += [
            share("relative_ai_reliance", final == model, differed & (model == outcome), right.format("the model")),
            share("relative_self_reliance", final == first, differed & (first == outcome), right.format("the person")),
            mean_lead("advice_effect", cells, gain, both & (outcome >= 0), "No row has both decisions and an outcome."),
        ]
    hidden = one_decision_observed(design, cells)
    yield from (figure.undefined(ONE_DECISION_OBSERVED) if hidden else figure for figure in figures)


def one_decision_observed(design: Design, cells: Cells) -> bool:
    """If so, the final decision is fixed wherever an outcome is known."""
    final = cells["human"]
    made, observed = np.unique(final[final >= 0]), np.unique(final[(final >= 0) & (cells["outcome"] >= 0)])
    return len(observed) == 1 and (len(made) > 1 or bool(design.outcome_observed_when))
