"""Each rate or mean that was corrected, with its figures and the words for it."""

from dataclasses import dataclass

from empath_audit.analyses.corrected.counting import counted_class
from empath_audit.metrics.design import can_be_judged, reference_role
from empath_audit.metrics.design_ratings import Construct
from empath_audit.prose import plain, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, Figures, InPoints
from empath_audit.reports.picture import Bar, Picture

#: A bias is immaterial under this share of the range, and for a rate also under a fifth of the rarer side.
MATERIAL, OF_RARER = 0.03, 0.2


@dataclass(frozen=True)
class Measure:
    figures: Figures
    kind: str  # "rate" or "mean"
    name: str  # such as: the rate of “pass”
    source: str  # "people", or "the reference"
    construct: Construct | None = None

    @property
    def leads(self) -> bool:
        """A rate at a cut-off comes second to its mean."""
        return self.kind == "mean" or self.construct is None

    @property
    def key(self) -> str:
        return (self.construct and self.construct.name) or ""

    def get(self, metric: str, attribute: str | None = None, group: str | None = None) -> Figure:
        """`corrected` and `labels_only` are completed by the kind."""
        named = {name: f"{name}_{self.kind}" for name in ("corrected", "labels_only")}
        named |= {} if self.leads else {"judge_bias": "judge_bias_at_cutoff"}
        figure = self.figures.get(named.get(metric, metric), "pair", attribute, group)
        if self.kind == "rate" and metric.startswith("judge_bias"):
            return InPoints.of(figure)
        return figure

    @property
    def corrected(self) -> Figure:
        return self.get("corrected")

    @property
    def bias(self) -> Figure:
        return self.get("judge_bias")

    def reported(self, attribute: str | None = None, group: str | None = None) -> float:
        """The model's own figure."""
        return self.get("corrected", attribute, group).point + self.get("judge_bias", attribute, group).point

    @property
    def material(self) -> float:
        if self.construct and self.kind == "mean":
            return MATERIAL * (self.construct.high - self.construct.low)
        return min(MATERIAL, OF_RARER * min(self.corrected.point, 1 - self.corrected.point))

    @property
    def picture(self) -> Picture:
        bars = [Bar("The judge", self.reported()), Bar.of("Corrected", self.corrected, marked=True)]
        bars += [Bar.of("Labels alone", alone)] if (alone := self.get("labels_only")).known else []
        return Picture(self.name[0].upper() + self.name[1:], self.corrected.unit, tuple(bars))


def measures(evidence: Evidence) -> list[Measure]:
    """Totals come before their items. Empty without `labelled`, or a class to count."""
    design, sources = evidence.design, {"human": "people", "outcome": "the reference"}
    if not design.labelled:
        return []
    if (ratings := design.ratings) is None:
        if (index := counted_class(design)) is None:
            return []
        name = f"the rate of {quoted(design.classes[index])}"
        return [Measure(evidence.figures, "rate", name, sources[design.reference])]
    found = []
    for own in sorted(ratings.constructs, key=lambda own: not own.is_total):
        if can_be_judged(raters := ratings.raters_of(own)):
            figures, of = Figures(evidence.content, own.name), own.name or "rating"
            names = {"mean": f"the mean {of}" if own.name is None else f"the mean of {of}"}
            if own.cutoff is not None:
                names["rate"] = f"the share at {plain(own.cutoff)} or more" + f" on {of}" * bool(own.name)
            found += [
                Measure(figures, kind, name, sources[reference_role(raters)], own) for kind, name in names.items()
            ]
    return found
