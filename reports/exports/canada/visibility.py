"""The conditions under which Canada's questionnaire shows a question: `=`, `contains`, `and`, `or` and brackets."""

import re
from collections.abc import Mapping

Answer = str | list[str]

_TEST = re.compile(r'\{([^{}]+)\}\s*(=|contains)\s*(?:"([^"]*)"|\[\s*"([^"]*)"\s*\])')
_INNERMOST = re.compile(r"\(([^()]*)\)")
_FLAT = re.compile(r"\s*[01]\s*((and|or)\s*[01]\s*)*")


def holds(condition: str, answers: Mapping[str, Answer]) -> bool:
    """Raises ValueError for any other syntax, since a guess could change a score."""

    def test(match: re.Match[str]) -> str:
        answer, wanted = answers.get(match[1], []), match[3] or match[4] or ""
        # As in the official tool, `contains` looks for an item in a list and for a part of a single answer.
        return str(int(answer in (wanted, [wanted]) if match[2] == "=" else wanted in answer))

    truths, brackets = _TEST.sub(test, condition), 1
    while brackets:
        truths, brackets = _INNERMOST.subn(lambda match: str(int(_flat(match[1]))), truths)
    return _flat(truths)


def _flat(truths: str) -> bool:
    if not _FLAT.fullmatch(truths):
        raise ValueError("unknown syntax")
    return any("0" not in conjunction for conjunction in truths.split("or"))
