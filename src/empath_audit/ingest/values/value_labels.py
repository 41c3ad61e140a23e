"""Whether a labelled value of an SPSS or Stata file is read as its label or its code: as the settings speak of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from empath_audit.ingest.fields import Field
from empath_audit.ingest.values.not_given import means_not_given
from empath_audit.settings.columns import AdviceColumn, ConsentColumn, LabelColumn
from empath_audit.settings.labels import class_meanings
from empath_audit.text import fold, fold_name


@dataclass(frozen=True)
class LabelReading:
    by_label: bool  # where the settings name neither
    named: frozenset[str]  # the values that the column's own settings list
    classes: Mapping[str, int]

    def takes_label(self, code: str, label: str) -> bool:
        for words in (self.named, self.classes):
            if fold(label) in words or fold(code) in words:
                return fold(label) in words
        return self.by_label

    def hides_blank(self, code: str, label: str) -> bool:
        """Whether a value that the file labels "Don't know" or the like would count as a number."""
        return not self.by_label and means_not_given(label) and self.named.isdisjoint(map(fold, (code, label)))

    def doubts(self, labels: Mapping[str, str]) -> Iterator[str]:
        for code, label in labels.items():
            meanings = {self.classes.get(fold(word)) for word in (code, label)} - {None}
            if len(meanings) > 1 and self.named.isdisjoint(map(fold, (code, label))):
                yield (
                    f"the code {code} is one class and its label '{label}' another. The label is read. "
                    "Say what it means under that column's `values`."
                )


def readings_of(fields: Sequence[Field], classes: Sequence[str]) -> dict[str, LabelReading]:
    """By folded column name. A column with several roles keeps its codes if one of them needs numbers or ids."""
    readings: dict[str, LabelReading] = {}
    for field in fields:
        if field.kind == "feature":
            continue
        name, by_label = fold_name(field.column.name), field.kind not in ("number", "rating", "time", "id", "pseudonym")
        other = readings.get(name, LabelReading(True, frozenset(), {}))
        readings[name] = LabelReading(
            by_label and other.by_label,
            other.named | frozenset(map(fold, _named(field))),
            class_meanings(classes) if field.kind == "label" else other.classes,
        )
    return readings


def _named(field: Field) -> list[str]:
    match column := field.column:
        case ConsentColumn():
            return [*column.missing, *column.given]
        case AdviceColumn():
            return [*column.missing, *column.shown, *column.withheld]
        case LabelColumn():
            return [*column.missing, *column.values]
    return list(column.missing)
