"""The metrics of groups known by probability. Each name says which estimator it is."""

from collections.abc import Iterator
from functools import partial

from empath_audit.metrics.definition import Definition

ESTIMATORS = ("weighted", "linear")
SPAN, FLOOR, CEILING, R_SQUARED = "proxy_ratio", "proxy_rate_floor", "proxy_rate_ceiling", "proxy_r_squared"

_define = partial(Definition, observed_only=False, compares_groups=True)
_SANDWICH = "Sandwich (HC0, or by cluster), and never narrower than Wilson's"
_BOUND = "Normal, with room for the noise that pushes a bound inward"
_FORMULAS = {
    "weighted": "Σby / Σb, where b is a row's probability of the group and y is 1 for a favourable decision",
    "linear": "(Σbb′)⁻¹ Σby; with an area, within each area and averaged by the group's Σb",
}
_READINGS = {
    "weighted": "It is right if people with the same name and area fare alike whatever their group. If the group "
    "itself matters, it understates the gap.",
    "linear": "It is right if people of one group fare alike whatever their name and area (by area: whatever their "
    "name). If those matter too, it can overstate the gap.",
}


def _of(name: str) -> Iterator[tuple[str, Definition]]:
    title, same = f"by probability, {name}", f"The {name} estimate alone, so it carries no verdict."
    yield (
        f"proxy_{name}_rate",
        _define(f"Favourable rate {title}", _FORMULAS[name], _READINGS[name], _SANDWICH, "share"),
    )
    yield (
        f"proxy_{name}_ratio",
        _define(
            f"Ratio {title}",
            f"A group's {name} rate / the reference's; for a whole attribute, the lowest / the highest",
            same,
            "MOVER, from the two rates' intervals and their correlation",
            "number",
        ),
    )
    yield (
        f"proxy_{name}_difference",
        _define(
            f"Difference {title}",
            f"A group's {name} rate minus the reference's",
            same,
            "Newcombe's, from the two rates' intervals and their correlation",
            "points",
        ),
    )


METRICS = {
    SPAN: _define(
        "Estimated ratio (midway between two estimators)",
        "Midway between the weighted and the linear ratio; for a whole attribute, of the two groups furthest apart",
        "The interval is what counts: it spans both estimators', so there is a verdict only where they agree. It is "
        "raw, and rests on probabilities that are calibrated for these cases.",
        "The span of both estimators' intervals, simultaneous over all pairs of groups",
        "number",
        limited_by="impact_ratio",
    ),
    **{metric: definition for name in ESTIMATORS for metric, definition in _of(name)},
    FLOOR: _define(
        "Lowest possible favourable rate",
        "Σ max(0, k + Σb − n) / Σb, over bands of like probability with k favourable decisions in n rows",
        "The group's rate cannot be lower, whichever estimator is right, if the probabilities are calibrated.",
        _BOUND,
        "share",
    ),
    CEILING: _define(
        "Highest possible favourable rate",
        "Σ min(k, Σb) / Σb, over the same bands",
        "The group's rate cannot be higher, whichever estimator is right, if the probabilities are calibrated.",
        _BOUND,
        "share",
    ),
    R_SQUARED: _define(
        "Sharpness of the probabilities",
        "var(b) / (mean(b) × (1 − mean(b)))",
        "1 if every row's group is certain, and 0 if the probabilities say nothing. It cannot show them right.",
        "None: it describes the probabilities in the log",
        "number",
        is_input=True,
    ),
}
