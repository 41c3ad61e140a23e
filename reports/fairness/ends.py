"""The two groups at the ends of a gap or a ratio, told as who is worse off."""

from dataclasses import dataclass

from empath_audit.metrics.design import Design
from empath_audit.prose import quoted
from empath_audit.reports.blocks import Cell, cell
from empath_audit.reports.direction import worse_end
from empath_audit.reports.disparities import width
from empath_audit.reports.figures import Figure, Figures


@dataclass(frozen=True)
class Ends:
    worse: str
    better: str
    how: str  # what sets the worse off apart, such as `wrongly given “decline” more often`


def ends(design: Design, figures: Figures, figure: Figure) -> Ends | None:
    """Of a figure across an attribute's groups. None if it names none, or if neither end is known to be worse."""
    metric = figure.metric
    if metric == "equalized_odds_gap":  # it names the groups of the larger of its two gaps
        tpr, fpr = (figures.get(name, figure.subject, figure.attribute) for name in ("tpr_gap", "fpr_gap"))
        metric = (fpr if fpr.point > tpr.point else tpr).metric if tpr.known and fpr.known else ""
    end = worse_end(design, metric)
    if not (end and figure.low_group and figure.high_group):
        return None
    worse, better = (figure.low_group, figure.high_group)[:: 1 if end == "low" else -1]
    return Ends(worse, better, _how(design, metric, low=end == "low"))


def _how(design: Design, metric: str, *, low: bool) -> str:
    if metric == "accuracy_gap":
        return "decided wrongly more often"
    if metric.endswith("_ratio"):
        return f"given {design.sides(design.favourables)[0]} less often"
    positive, negative = design.sides([design.positive or 0])
    return {
        "selection_rate_gap": f"given {positive} {'less' if low else 'more'} often",
        "tpr_gap": f"wrongly given {negative} {'more' if low else 'less'} often",
        "fpr_gap": f"wrongly given {positive} {'less' if low else 'more'} often",
        "ppv_gap": f"{positive} proved wrong more often",
    }[metric]


def told(design: Design, figures: Figures, figure: Figure) -> str:
    """`worse off: “F” (given “hire” less often than “M”)`, or nothing if the figure names no groups."""
    if not (figure.low_group and figure.high_group) or figure.value == float(figure.floored):
        return ""
    if not (own := ends(design, figures, figure)):
        return f"lowest rate: {quoted(figure.low_group)}; highest rate: {quoted(figure.high_group)}"
    lead = "worse off" if width(figure) > 0 else "worse off, perhaps by chance"
    return f"{lead}: {quoted(own.worse)} ({own.how} than {quoted(own.better)})"


def across(design: Design, figures: Figures, figure: Figure) -> Cell:
    return cell(figure, told(design, figures, figure), n=False)
