"""Which class a label in the log stands for."""

from collections.abc import Iterable, Sequence

from empath_audit.settings.columns import LabelColumn
from empath_audit.text import MISSING_WORDS, fold

#: Spellings of a two-way answer, as (negative, positive).
YES_NO = (("0", "1"), ("false", "true"), ("no", "yes"))

UNRECOGNISED = -1


def is_yes_no(labels: Sequence[str]) -> bool:
    return tuple(sorted(map(fold, labels))) in YES_NO


def synonyms(labels: Iterable[str]) -> set[str]:
    """The labels, folded. One that is a two-way answer comes with its other spellings."""
    folded = set(map(fold, labels))
    return folded.union(*(side for side in zip(*YES_NO, strict=True) if not folded.isdisjoint(side)))


def _with_synonyms(meanings: dict[str, int]) -> dict[str, int]:
    """Where labels are one spelling of a two-way answer, the others mean the same: exports differ in this."""
    if not is_yes_no(list(meanings)):
        return meanings
    negative, positive = (meanings[label] for label in sorted(meanings))
    return {no: negative for no, _ in YES_NO} | {yes: positive for _, yes in YES_NO}


def class_meanings(classes: Sequence[str]) -> dict[str, int]:
    """Each folded spelling of a class, with the class's index."""
    return _with_synonyms({fold(name): index for index, name in enumerate(classes)})


class Vocabulary:
    """The labels that one decision or outcome column may hold."""

    def __init__(self, classes: Sequence[str], column: LabelColumn) -> None:
        named = class_meanings(classes)
        mapped = _with_synonyms({fold(value): named[fold(meaning)] for value, meaning in column.values.items()})
        # When `values` recodes the class names themselves (1 and 2 for 0 and 1), a stray 0 must not pass as a class.
        recoded = any(named.get(label, index) != index for label, index in mapped.items())
        self._meanings: dict[str, int | None] = {
            **dict.fromkeys(MISSING_WORDS),
            **({} if recoded else named),
            **mapped,
            **dict.fromkeys(map(fold, column.missing)),
        }

    def meaning(self, label: str | None) -> int | None:
        """A class's index, None for a missing value, or UNRECOGNISED."""
        return None if label is None else self._meanings.get(fold(label), UNRECOGNISED)
