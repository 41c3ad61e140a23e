"""What an audit of ratings has to work with.

Its rows are the table `ratings`, one per case, human rater and construct:

- `case_id` (text, never null; a log without ids numbers its rows), `reviewer` (a code, or null) and `day`
- `construct`, an index into `Ratings.constructs`
- `human`, `model` and `outcome` (the reference rating): doubles on the construct's scale, null where missing
- `generated`: whether a model wrote the rated text, null without `text_origin`
- `g0`, `g1`...: indexes into each attribute's groups, as in `judgements`
"""

from dataclasses import dataclass

#: Between an origin and a subject, in the subject of a figure on the texts of that origin alone.
TEXTS = "_texts:"
#: The metrics that compare the texts of the two origins.
GENERATION = ("generation_gap", "mae_human_texts", "mae_model_texts")
_FEW_POINTS, _EQUAL_BANDS = 10, 5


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

    @property
    def band_starts(self) -> tuple[float, ...]:
        """Where each band but the lowest starts. Without declared bands: each point of a short scale, else fifths."""
        if self.bands:
            return self.bands
        low, span = self.low, self.high - self.low
        if low == int(low) and span == int(span) and 2 <= span <= _FEW_POINTS:
            return tuple(low + point for point in range(1, int(span) + 1))
        return tuple(round(low + span * part / _EQUAL_BANDS, 12) for part in range(1, _EQUAL_BANDS))


@dataclass(frozen=True)
class Ratings:
    constructs: tuple[Construct, ...]
    raters: tuple[str, ...]  # those of "human", "model" and "outcome" that are mapped
    has_text_origin: bool = False
    origins: tuple[str, ...] = ()  # those of "human" and "model" that wrote some text

    def raters_of(self, construct: Construct) -> set[str]:
        return set(self.raters) - set(construct.lacks)
