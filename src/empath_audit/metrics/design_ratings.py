"""What an audit of ratings has to work with.

Its rows are the table `ratings`, one per case, human rater and construct:

- `case_id` (text, never null; a log without ids numbers its rows), `reviewer` (a code, or null) and `day`
- `construct`, an index into `Ratings.constructs`
- `human`, `model` and `outcome` (the reference rating): doubles on the construct's scale, null where missing
- `generated`: whether a model wrote the rated text, null without `text_origin`
- `g0`, `g1`...: indexes into each attribute's groups, as in `judgements`
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Construct:
    """One thing that is rated, with its scale."""

    name: str | None  # None if it is the only one
    low: float
    high: float
    bands: tuple[float, ...]  # where each severity band but the lowest starts
    cutoff: float | None = None  # a rating at or above it is a positive screen
    reliability: float | None = None  # of one human rater, as declared
    is_total: bool = False  # the sum of other constructs, so it says nothing about telling them apart
    lacks: tuple[str, ...] = ()  # raters that other constructs of a wide log map, and this one does not


@dataclass(frozen=True)
class Ratings:
    constructs: tuple[Construct, ...]
    raters: tuple[str, ...]  # those of "human", "model" and "outcome" that are mapped
    has_text_origin: bool = False
