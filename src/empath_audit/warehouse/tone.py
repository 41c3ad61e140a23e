"""What a scorer of tone gives, and how it is stored."""

from typing import NamedTuple, Protocol

from empath_audit.settings.model import Settings

#: Only this much of a text is read.
MAX_CHARACTERS = 2_000

#: Beside the text in `decisions_versions`, so that whatever removes a text removes its score.
STORED = {"tone": "double", "tone_words": "integer", "tone_known": "integer", "tone_scorer": "varchar"}


class Scored(NamedTuple):
    tone: float | None  # None if too little of the text was understood
    words: int
    known: int


class Scorer(Protocol):
    identity: str  # changes whenever a score might

    def score(self, text: str) -> Scored:
        """One text at a time, so that no score depends on its neighbours."""


def scores_tone(settings: Settings) -> bool:
    return settings.columns.text is not None and settings.scope.allows("tone")
