"""A warning that bears on certain figures."""

from dataclasses import dataclass

#: Stands among a doubt's roles for the figures of ratings on their whole scale, as against those at a cut-off.
WHOLE_SCALE = "scale"


@dataclass(frozen=True)
class Doubt:
    """A warning with a place: it is shown beside the figures that rest on any of its roles, attribute or feature."""

    sentence: str  # the cause, and the setting that mends it
    brief: str  # a clause that reminds the reader of it, for a finding
    roles: tuple[str, ...] = ()  # as under `columns`, or WHOLE_SCALE
    attribute: str | None = None
    feature: str | None = None
