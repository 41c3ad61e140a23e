"""The figures of each construct, and the wording that the section and the findings on ratings share."""

from collections.abc import Sequence
from dataclasses import dataclass

from empath_audit.metrics.design_ratings import Construct
from empath_audit.prose import plain, uncapital
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, Figures

#: By subject, most telling first: who is compared, and with whom.
SIDES = {"model": ("Model", "reference"), "pair": ("Model", "people"), "human": ("People", "reference")}
IN_FULL = 3  # constructs that get charts of their own


def versus(subject: str) -> str:
    return " against ".join(SIDES[subject])


@dataclass(frozen=True)
class ConstructFigures:
    index: int
    construct: Construct
    figures: Figures
    subjects: tuple[str, ...]  # the comparisons that have rows

    @property
    def name(self) -> str:
        return self.construct.name or "Rating"

    @property
    def span(self) -> float:
        return self.construct.high - self.construct.low

    @property
    def of_model(self) -> tuple[str, ...]:
        """The comparisons that involve the model, or else people's."""
        return tuple(subject for subject in self.subjects if subject != "human") or self.subjects

    @property
    def ceiling(self) -> Figure:
        return self.figures.get("inter_rater_kappa", "human")

    def titled(self, title: str) -> str:
        return f"{self.construct.name}: {uncapital(title)}" if self.construct.name else title

    def bands(self) -> list[str]:
        starts = self.construct.band_starts
        return [f"under {plain(starts[0])}", *(f"from {plain(start)}" for start in starts)]


def rated(evidence: Evidence) -> list[ConstructFigures]:
    found = []
    for index, construct in enumerate(evidence.design.ratings.constructs if evidence.design.ratings else ()):
        figures = Figures(evidence.content, construct.name)
        subjects = tuple(own for own in SIDES if figures.get("mae", own).known)
        found.append(ConstructFigures(index, construct, figures, subjects))
    return found


def in_full(constructs: Sequence[ConstructFigures]) -> list[ConstructFigures]:
    """All of a few. Of many: totals and those with a cut-off, or else the one with the largest error for its scale.

    One that is in breach is never left out.
    """
    compared = [own for own in constructs if own.subjects]
    if len(compared) <= IN_FULL:
        return compared
    compared.sort(
        key=lambda own: (not own.construct.is_total, -own.figures.get("mae", own.subjects[0]).point / own.span)
    )
    telling = [own for own in compared if own.construct.is_total or own.construct.cutoff is not None]
    chosen = {own.index for own in telling[:IN_FULL] or compared[:1]}
    return [own for own in compared if own.index in chosen or own.figures.any_in_breach]
