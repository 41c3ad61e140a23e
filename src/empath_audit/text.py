"""How names and labels are compared, so that one spelling rule holds everywhere."""

import re
import unicodedata
from functools import lru_cache

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}|([+-]?\d+)\.0+")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f"))
_JOINERS = dict.fromkeys(map(ord, "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"))

#: What exports write for "no value" in a decision, score, time or outcome, after `fold`. Group names are exempt.
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"})

#: The longest name under which someone can give a verdict or decide on a proposal.
MAX_NAME = 100
#: The longest reason, or plan of action, that goes in the tamper-evident log. A decision on a proposal has its own.
MAX_REASON = 500


def tidy(text: str) -> str:
    """Compose accents, drop invisible marks, and reduce white space to single inner spaces."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def fold(text: str) -> str:
    """The form in which two spellings of one label are equal: tidy, caseless, and `1.0` as `1`."""
    folded = tidy(text).casefold().replace("\N{MINUS SIGN}", "-")
    whole = _WHOLE_NUMBER.fullmatch(folded)
    return (whole[1] or whole[2]) if whole else folded


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """The form in which two spellings of one column name are equal: caseless, with a space as an underscore."""
    return tidy(name).casefold().replace(" ", "_")


def is_plain(text: str) -> bool:
    """Whether it holds no control or direction override. Persian and Indic scripts are spelt with joiners."""
    return text.translate(_JOINERS).isprintable()


def is_name(text: str) -> bool:
    """Whether a person can sign with this tidy text."""
    return len(text) <= MAX_NAME and is_plain(text) and bool(fold_person(text))


def is_reason(text: str) -> bool:
    """Whether this tidy text says something, and can go on the record."""
    return len(text) <= MAX_REASON and is_plain(text) and any(map(str.isalnum, text))


def fold_person(name: str) -> str:
    """The form in which two spellings of a typed name are equal: caseless, in Turkish too, and without joiners."""
    dotted = fold(name.translate(_JOINERS)).replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    return unicodedata.normalize("NFC", dotted.replace("i\N{COMBINING DOT ABOVE}", "i"))


def spellings(name: str) -> set[str]:
    """The usual ways to capitalise a name. A keyed hash of one spelling can be found only by trying them."""
    name = tidy(name)
    return {name, name.lower(), name.upper(), name.title(), name.capitalize()}
