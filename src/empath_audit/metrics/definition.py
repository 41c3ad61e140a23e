"""What defines a metric, and the names of the interval methods."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Definition:
    title: str
    formula: str
    reading: str  # what it means and what it cannot show, for someone who is not a statistician
    interval: str
    unit: Literal["share", "points", "number", "seconds", "count"]  # as 12.3%, 12.3 points, 0.123, 12.3 or 12
    #: The columns of counts.csv that it is a function of, besides its subject's decision. A public export shows such
    #: a rate from its rounded counts. None if it rests on anything else: then it is always withheld.
    discloses: tuple[str, ...] | None = None
    compares_groups: bool = False  # one group's value, or the overall one, tells something of the other groups
    closed_form: bool = False  # its interval follows from counts.csv with no random draws, so `verify` checks it
    observed_only: bool = True  # where outcomes are selective, it holds for the observed cases only
    artefact_for: str | None = None  # "human" (any decider) or "pair": void if just one decision reveals the outcome
    limited_by: str | None = None  # another metric, whose limit screens this one too
    is_input: bool = False  # it serves another figure, and comes after all that do not


DECISION, OUTCOME, PAIRED, COMPLETE = (), ("outcome",), ("human", "model"), ("human", "model", "outcome")


RATE = "Wilson, or Clopper-Pearson with fewer than 10 events or non-events"
GAP = "Simultaneous Newcombe intervals over all pairs of groups"
DRAWS = "Seeded Dirichlet draws over the figure's table of counts"
MEAN = "Clopper-Pearson, generalised to a mean of values between 0 and 1"
DIFFERENCE = "Newcombe's, for a difference of two rates"
AUC = "Score interval, with the larger of the Hanley-McNeil and DeLong variances"


def rate(title: str, formula: str, reading: str, **traits: Any) -> Definition:
    return Definition(title, formula, reading, RATE, "share", closed_form=True, **traits)


def gap(title: str, compared: str, reading: str, **traits: Any) -> Definition:
    formula = f"Highest group's {compared} minus the lowest group's"
    return Definition(title, formula, reading, GAP, "points", closed_form=True, **traits)
