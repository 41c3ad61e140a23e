"""What makes two cases alike, as far as a log can tell."""

from empath_audit.metrics.design import Design

_SCORE_BANDS = 10


def kind_of_case(design: Design, selective: bool) -> dict[str, str]:
    """Small codes and their SQL. An outcome that the decision reveals is no part of the case."""
    kind = {"model": "model"} if "model" in design.deciders else {}
    if "model" in design.scores:
        band = f"least(floor({scaled(design, 'model')} * {_SCORE_BANDS}), {_SCORE_BANDS - 1})"
        kind["score_band"] = f"case when model_score is not null then {band} end"
    if design.has_outcome and not selective:
        kind["outcome"] = "outcome"
    return kind


def scaled(design: Design, subject: str) -> str:
    """The SQL for a score, brought to 0-1."""
    score = design.scores[subject]
    return f"(({subject}_score - '{float(score.low)!r}'::double) / '{float(score.high - score.low) or 1.0!r}'::double)"
