"""Which limit holds for a figure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import CHALLENGER_PREFIX, Design, Limit, nearest_limit
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import with_verdict
from empath_audit.settings.sections.limits import BARE

FIRST_OPINION = "human_initial"


def screens_groups(metric: str) -> bool:
    """Whether it is one of the ratios and gaps whose own intervals allow for the number of groups."""
    return metric in BARE or (metric in DEFINITIONS and DEFINITIONS[metric].limited_by is not None)


def is_disparity(metric: str, subject: str) -> bool:
    """Whether the findings and alerts on fairness tell of its breach. Those on limits tell of any other."""
    return screens_groups(metric) and subject != FIRST_OPINION and not subject.startswith(CHALLENGER_PREFIX)


@dataclass(frozen=True)
class LimitBook:
    limits: Mapping[tuple[str, str | None], Limit] = field(default_factory=dict)  # by metric and subject

    @classmethod
    def of(cls, bare: Mapping[str, float], further: Iterable[Limit] = ()) -> "LimitBook":
        every = [*(Limit(metric, **_bound(metric, number)) for metric, number in bare.items()), *further]
        return cls({(own.metric, own.subject): own for own in every})

    @classmethod
    def of_design(cls, design: Design) -> "LimitBook":
        return cls.of(design.limits, design.stated_limits)

    @classmethod
    def of_manifest(cls, design: Mapping[str, Any]) -> "LimitBook":
        return cls.of(design["limits"], (Limit(**own) for own in design.get("further_limits", ())))

    @property
    def metrics(self) -> list[str]:
        """Those that some limit holds for."""
        named = {metric for metric, _ in self.limits}
        return [name for name, own in DEFINITIONS.items() if name in named or own.limited_by in named]

    @property
    def further_metrics(self) -> list[str]:
        return [metric for metric in self.metrics if not screens_groups(metric)]

    def find(self, metric: str, subject: str) -> Limit | None:
        """The nearest wins: a metric's own limit over one that screens it too, and a subject's over everyone's."""
        # A challenger and a first opinion decide nothing. The latter has always been screened for gaps, though.
        aside = subject.startswith(CHALLENGER_PREFIX) or (subject == FIRST_OPINION and not screens_groups(metric))
        screening = DEFINITIONS[metric].limited_by if metric in DEFINITIONS else None
        metrics = [metric, screening] if screening else [metric]
        return nearest_limit(self.limits.values(), metrics, [subject] if aside else [subject, None])

    def level(self, metric: str, *subjects: str) -> float | None:
        """The bound on a ratio or gap, if all of these subjects have the same."""
        found = {own.nearest(0) if (own := self.find(metric, subject)) else None for subject in subjects}
        return found.pop() if len(found) == 1 and screens_groups(metric) else None

    def screened(self, figure: FigureSet) -> FigureSet:
        """A ratio or gap with its verdicts. Any other figure gets them from `verdicts.with_verdicts`."""
        level = self.level(figure.metric, figure.subject)
        if level is None:
            return figure
        return with_verdict(figure, DEFINITIONS[figure.metric].limited_by or figure.metric, level)


def _bound(metric: str, number: float) -> dict[str, Any]:
    return {BARE[metric]: number}
