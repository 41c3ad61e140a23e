"""The metrics that compare people with the model. H, M and T are the human decision, the model's and the outcome."""

from functools import partial
from typing import Any

from empath_audit.metrics.definition import COMPLETE, DRAWS, PAIRED, Definition, gap, rate

_paired_rate = partial(rate, discloses=PAIRED, observed_only=False)
_complete_rate = partial(rate, discloses=COMPLETE)
_complete_number = partial(Definition, interval=DRAWS, unit="number", discloses=COMPLETE)
_difference = partial(Definition, interval=DRAWS, unit="points", discloses=COMPLETE)


def _term(title: str, first: str, second: str, reading: str, **traits: Any) -> Definition:
    formula = f"KL({first}‖{second}) = Σ {first} · ln({first} / {second}) over classes, in nats, on complete rows"
    return _complete_number(title, formula, reading, **traits)


METRICS = {
    "agreement": _paired_rate(
        "Agreement",
        "Rows where H = M / rows with both decisions",
        "How often people and the model decide alike. A good model gives high agreement, and so does rubber-stamping.",
    ),
    "kappa": Definition(
        "Cohen's kappa",
        "(Agreement − chance agreement) / (1 − chance agreement), with chance from each side's class shares",
        "Agreement beyond what two unrelated decision-makers would reach: 0 is none and 1 is total.",
        DRAWS,
        "number",
        discloses=PAIRED,
        observed_only=False,
    ),
    "override_to_favourable": _paired_rate(
        "Overrides in the person's favour",
        "Favourable human decisions / the model's unfavourable decisions",
        "How often people said yes where the model said no. Compare groups to see who gets the benefit of the doubt.",
    ),
    "override_to_unfavourable": _paired_rate(
        "Overrides against the person",
        "Unfavourable human decisions / the model's favourable decisions",
        "How often people said no where the model said yes. Compare groups to see who is doubted.",
    ),
    "override_accuracy": _complete_rate(
        "Override accuracy",
        "Rows where H = T / complete rows where H ≠ M",
        "How often people were right when they departed from the model. With two classes, under half means that "
        "overrides added more errors than they removed.",
    ),
    "both_right": _complete_rate(
        "Both right",
        "Rows where H = T and M = T / complete rows",
        "Cases that either would have got right alone.",
    ),
    "contextual_gap": _complete_rate(
        "Contextual gap",
        "Rows where H = T and M ≠ T / complete rows",
        "Only the person was right, perhaps from knowing something that the model is not given, perhaps by luck.",
    ),
    "cognitive_correction": _complete_rate(
        "Cognitive correction",
        "Rows where M = T and H ≠ T / complete rows",
        "Only the model was right: following it would have avoided a human error.",
    ),
    "structural_error": _complete_rate(
        "Structural error",
        "Rows where H ≠ T and M ≠ T / complete rows",
        "Both were wrong, so neither can catch these for the other. The log cannot tell a shared bias from an "
        "unpredictable case.",
    ),
    "error_consistency": _complete_number(
        "Error consistency",
        "Cohen's kappa between H = T and M = T, on complete rows",
        "Whether both fail on the same cases. Near 1, one is no check on the other; near 0, their errors are "
        "unrelated.",
    ),
    "accuracy_difference": _difference(
        "Accuracy difference",
        "The model's accuracy minus the humans', on the same complete rows",
        "Above 0 the model was right more often, below 0 people were. Every kind of error weighs the same.",
    ),
    "accuracy_difference_min": _difference(
        "Accuracy difference, at worst for the model",
        "(Only the model right − only the human right − disagreements with no outcome) / rows with both decisions",
        "The accuracy difference if people were right in every disagreement whose outcome is unknown.",
        observed_only=False,
    ),
    "accuracy_difference_max": _difference(
        "Accuracy difference, at best for the model",
        "(Only the model right − only the human right + disagreements with no outcome) / rows with both decisions",
        "The accuracy difference if the model was right in every disagreement whose outcome is unknown.",
        observed_only=False,
    ),
    "empathic_divergence": _complete_number(
        "Empathic Divergence",
        "KL(H‖M) + KL(M‖T) − KL(H‖T) = Σ (M − H) · ln(M / T), in nats, over the class shares of complete rows",
        "Below 0, the model's mix of decisions is nearer to the mix of outcomes than the humans' is. Above 0, the "
        "model has a lean, and the verdict says whether it runs with the humans' or against it. It compares totals, "
        "not cases, so read it with the accuracy difference.",
        artefact_for="pair",
    ),
    "kl_human_model": _term(
        "Divergence of humans from the model",
        "H",
        "M",
        "How far the humans' mix of decisions is from the model's. It can be 0 while they differ on many cases.",
        artefact_for="pair",
    ),
    "kl_model_truth": _term(
        "Divergence of the model from outcomes",
        "M",
        "T",
        "How far the model's mix of decisions is from the mix of outcomes. 0 does not mean that it is accurate.",
    ),
    "kl_human_truth": _term(
        "Divergence of humans from outcomes",
        "H",
        "T",
        "How far the humans' mix of decisions is from the mix of outcomes. 0 does not mean that they are accurate.",
        artefact_for="pair",
    ),
    "empathy_index": Definition(
        "Empathy Index",
        "(1 − |difference in accuracy|) × (1 − |difference in accuracy gap|) between humans and model, on complete "
        "rows; overall, the lowest over the single attributes",
        "How alike people and the model are in accuracy and in how evenly it is spread over groups. Two equally "
        "poor and equally unfair decision-makers score 1, so read it with its four inputs. It shows no feeling or "
        "understanding.",
        "The extremes that the intervals of its inputs allow",
        "number",
        discloses=COMPLETE,
        artefact_for="pair",
        compares_groups=True,
    ),
    "complete_accuracy": _complete_rate(
        "Accuracy on complete rows",
        "Decisions that match the outcome / complete rows",
        "Accuracy of each side on exactly the same judgements. An input of the Empathy Index.",
        is_input=True,
    ),
    "complete_accuracy_gap": gap(
        "Accuracy gap on complete rows",
        "accuracy on complete rows",
        "The accuracy gap of each side on exactly the same judgements. An input of the Empathy Index.",
        discloses=COMPLETE,
        is_input=True,
    ),
}
