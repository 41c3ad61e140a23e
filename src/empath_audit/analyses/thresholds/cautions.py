"""What a reader must know before trusting a proposed cut."""

from collections.abc import Iterator

import numpy as np

from empath_audit.analyses.thresholds.cases import Cases, Split
from empath_audit.prose import percent, quoted
from empath_audit.stats.arrays import Mask
from empath_audit.stats.intervals import one_rate_interval

UNLAWFUL = (
    "Per-group thresholds treat people differently by a protected attribute. That is unlawful in some settings, such "
    "as employment tests and credit in the United States. Take legal advice before you use them."
)
UNSEEN = (
    "Outcomes depend on the decision, so the errors on one side of the current cut cannot be seen. Accuracy, costs "
    "and error rates here hold only for the cases whose outcome was observed, and cannot show what deciding the "
    "others differently would do."
)
REFERRAL = (
    "People decide the referred cases, so a cut does to final decisions only part of what these figures show. They "
    "leave out any change in which cases are referred."
)
_PLAINLY = 0.1  # a difference between two shares


def mostly_unseen(cases: Cases, changed: Mask) -> bool:
    """Whether the cases that would be decided differently have outcomes under half as often as the best-seen do."""
    known = cases.outcome >= 0
    sides = [own for decided in (cases.human, cases.model) for side in (0, 1) if (own := decided == side).any()]
    return bool(changed.any()) and _share(cases, known, changed)[0] < max(_share(cases, known, s)[0] for s in sides) / 2


def drift(split: Split, positive: str) -> Iterator[str]:
    """Differences between the earlier and the later cases that are both large and beyond chance."""
    if split.later_from is None:
        return
    steps = np.bincount(split.earlier.step, split.earlier.n).cumsum()
    middle = np.abs(steps / steps[-1] - 0.5).argmin()

    def shares(cases: Cases) -> dict[str, tuple[float, float, float]]:
        everyone = cases.n > 0
        return {
            f"the share of outcomes that are {quoted(positive)}": _share(cases, cases.outcome == 1, cases.outcome >= 0),
            "the share with a high score": _share(cases, cases.step > middle, everyone),
            "the share with a known outcome": _share(cases, cases.outcome >= 0, everyone),
        }

    later, moved = shares(split.later), []
    for what, before in shares(split.earlier).items():
        lower, higher = sorted((before, later[what]))
        large = higher[0] - lower[0] >= _PLAINLY or higher[0] >= 2 * lower[0] or 1 - lower[0] >= 2 * (1 - higher[0])
        if large and lower[2] < higher[1]:
            moved.append(f"{what} went from {percent(before[0])} to {percent(later[what][0])}")
    if moved:
        yield (
            f"The later cases are plainly unlike the earlier ones: {'; '.join(moved)}. Figures on them may not hold "
            "for cases to come. Find out why before you change a threshold."
        )


def _share(cases: Cases, event: Mask, among: Mask) -> tuple[float, float, float]:
    """With the ends of its 99% interval."""
    n = cases.n[among].sum()
    value = float(cases.n[among & event].sum() / n)
    return value, *one_rate_interval(value, n, 0.01)
