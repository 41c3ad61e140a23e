"""Names and labels which say, in English, that a value was not given."""

import re

from empath_audit.text import fold

_TOLD = (
    "available|applicable|provided|given|stated|specified|reported|recorded|collected|disclosed|known|answered|"
    "indicated|identified|declared|supplied|obtained|captured|asked|set"
)
_TELL = "say|answer|state|disclose|respond|specify|provide|identify|self identify|report|share|reply|tell"
#: These are sought anywhere in a name, as in "Sex Not Available".
_PHRASE = re.compile(
    rf"\b(not ({_TOLD})|un(known|specified|disclosed|reported|stated|recorded|available|declared)|declined?|refused|"
    rf"(not|no|don t|dont)( wish| want)?( to)? ({_TELL})|no (response|data|information|co applicant)|"
    r"(do not|don t|dont) know|unable to (obtain|determine|collect)|missing|withheld)\b"
)
#: These must be the whole name. "None" and "Other" are real answers.
_WORD = re.compile(r"#?n/a|n\.a\.?|na|<na>|nan|null|\\n|unk|\(?blank\)?|[-?.]+|-9+|999+")


def means_not_given(name: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", fold(name)))
    return bool(_WORD.fullmatch(fold(name)) or _PHRASE.search(words))
