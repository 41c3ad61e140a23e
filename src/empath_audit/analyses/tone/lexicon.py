"""The default scorer: VADER's English lexicon and rules, offline."""

import re
from functools import cached_property
from importlib.metadata import version
from typing import Any

from empath_audit.warehouse.tone import Scored

#: With a smaller share of known words a text gets no score. Otherwise French would read as neutral, and German,
#: for its article "die", as grim.
LEAST_KNOWN = 0.3

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")

#: Everyday words without a tone, which show that a text is English.
_PLAIN_ENGLISH = """
    about after again all and any are as ask asked at be because been before being below between both but by call can
    could day days did does doing each enclosed few find first for from get give got had has have having he hello her
    here him his how i i'd i'll i'm i've if into is it it's its know last let letter make many money month months much
    must my need new next now of off one only or other our out over own pay request same see send sent she should since
    some still such than that the their them then there these they this those three through time to today too two under
    until up us we we're week weeks were what when where which while who why with work would year years yet you you're
    your
"""
#: English too, but too common elsewhere to count either way.
_SHARED = frozenset({"a", "am", "an", "die", "do", "in", "me", "no", "on", "so", "was", "will"})


class Lexicon:
    def __init__(self) -> None:
        self.identity = f"VADER {version('vaderSentiment')}"

    @cached_property
    def _vader(self) -> Any:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        return SentimentIntensityAnalyzer()

    @cached_property
    def _known(self) -> frozenset[str]:
        from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE

        return frozenset((*self._vader.lexicon, *BOOSTER_DICT, *NEGATE, *_PLAIN_ENGLISH.split()))

    def score(self, text: str) -> Scored:
        text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # or "don’t" would negate nothing
        words = [word for word in _WORD.findall(text.lower()) if word not in _SHARED]
        known = sum(word in self._known for word in words)
        if not known or known < LEAST_KNOWN * len(words):
            return Scored(None, len(words), known)
        return Scored(self._vader.polarity_scores(text)["compound"], len(words), known)
