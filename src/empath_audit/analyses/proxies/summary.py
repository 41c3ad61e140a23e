"""What a report says of groups known by probability, besides their figures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProxySummary:
    attribute: str
    groups: tuple[str, ...]  # with OTHER, if the probabilities leave a remainder
    reference: str
    rows: int
    blank: int  # rows that lack a probability, and are left out
    zero: int  # rows whose probabilities are all 0, where every other row's add up to 1
    areas: int = 0  # with an estimate of their own, for the subject that has the most rows
    pooled_share: float = 1.0  # of that subject's rows: those in no such area


@dataclass(frozen=True)
class ProxySummaries:
    attributes: tuple[ProxySummary, ...] = ()
