"""The value of each count-based figure, with no interval. An undefined value is NaN.

Class counts and shares have the classes on their first axis; any further axes (groups, draws) are carried along.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import rel_entr

from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers, ratio

#: Which cells of a count table are a rate's events, and which its denominator. Events count only within the latter.
RateCells = tuple[Mask, Mask]


def decider_rates(
    decision: Ints, outcome: Ints | None, positive: int | None, favourable: Sequence[int]
) -> dict[str, RateCells]:
    """The rates of one decision-maker, from each cell's classes (-1 if missing): one class against the rest."""
    decided = decision >= 0
    rates = {}
    if positive is not None:
        rates["selection_rate"] = (decision == positive, decided)
    if favourable:
        rates["favourable_rate"] = (np.isin(decision, favourable), decided)
    if outcome is None:
        return rates
    known = decided & (outcome >= 0)
    rates["accuracy"] = (decision == outcome, known)
    rates["outcome_coverage"] = (known, decided)
    if positive is not None:
        said, was = decision == positive, outcome == positive
        rates["tpr"], rates["fnr"] = (said, known & was), (~said, known & was)
        rates["fpr"], rates["tnr"] = (said, known & ~was), (~said, known & ~was)
        rates["ppv"], rates["npv"] = (was, known & said), (~was, known & ~said)
    return rates


def pair_rates(human: Ints, model: Ints, outcome: Ints | None, favourable: Sequence[int]) -> dict[str, RateCells]:
    """The rates that compare the human with the model."""
    both = (human >= 0) & (model >= 0)
    rates = {"agreement": (human == model, both)}
    if favourable:
        by_human, by_model = np.isin(human, favourable), np.isin(model, favourable)
        rates["override_to_favourable"] = (by_human, both & ~by_model)
        rates["override_to_unfavourable"] = (~by_human, both & by_model)
    if outcome is not None:
        complete, human_right, model_right = both & (outcome >= 0), human == outcome, model == outcome
        rates["override_accuracy"] = (human_right, complete & (human != model))
        rates["both_right"] = (human_right & model_right, complete)
        rates["contextual_gap"] = (human_right & ~model_right, complete)
        rates["cognitive_correction"] = (~human_right & model_right, complete)
        rates["structural_error"] = (~human_right & ~model_right, complete)
    return rates


def kappa(first: Floats, second: Floats, agreement: Floats) -> Floats:
    """Cohen's kappa from two raters' class shares. Undefined when both only ever choose the same one class."""
    chance = (first * second).sum(axis=0)
    return ratio(agreement - chance, 1 - chance)


def class_shares(counts: Numbers) -> tuple[Floats, Mask]:
    """Shares from the class counts of human, model and outcome (stacked in that order), and whether smoothed.

    Where a class occurs in one of the three and not in another, every count gains ½, or a KL term would be infinite.
    """
    occurs = counts > 0
    smoothed = np.asarray((occurs.any(axis=0) & ~occurs.all(axis=0)).any(axis=0))
    adjusted = counts + 0.5 * smoothed
    return ratio(adjusted, adjusted.sum(axis=1, keepdims=True)), smoothed


def divergences(human: Floats, model: Floats, truth: Floats) -> Mapping[str, Floats]:
    """Empathic Divergence and its three terms, in nats, from class shares."""
    human_model, model_truth, human_truth = (
        np.maximum(rel_entr(first, second).sum(axis=0), 0)
        for first, second in ((human, model), (model, truth), (human, truth))
    )
    return {
        "empathic_divergence": human_model + model_truth - human_truth,
        "kl_human_model": human_model,
        "kl_model_truth": model_truth,
        "kl_human_truth": human_truth,
    }


def empathy_index(accuracy_difference: float, gap_difference: float) -> float:
    """From the model's accuracy minus the humans', and the model's accuracy gap minus the humans'."""
    return (1 - abs(accuracy_difference)) * (1 - abs(gap_difference))
