"""Parses each mapped column by its role, and writes the rows to Parquet.

Reviewer ids, case ids that are to be keyed, erased and expired rows, and behaviour without consent go no further.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.fields import CHALLENGER, Field
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.ingest.scales import meaning_of
from empath_audit.ingest.staging import multipliers
from empath_audit.ingest.staging.query import Result
from empath_audit.ingest.staging.spellings import MAX_SPELLINGS, name_groups, spellings
from empath_audit.ingest.tombstones import Tombstones
from empath_audit.ingest.values import number_sql, text_sql, time_sql
from empath_audit.ingest.values.cells import is_number
from empath_audit.settings.columns import (
    BEHAVIOUR_ROLES,
    AdviceColumn,
    CaseColumn,
    ConsentColumn,
    LabelColumn,
    TimeColumn,
)
from empath_audit.settings.labels import UNRECOGNISED, Vocabulary
from empath_audit.settings.scales import ORIGINS
from empath_audit.settings.sections.multipliers import MULTIPLIERS
from empath_audit.settings.sections.overrides import FREE_TEXT, MAX_REASON_LENGTH
from empath_audit.settings.sections.probabilities import rounding_allowance
from empath_audit.sql import quote_text
from empath_audit.text import MISSING_WORDS, fold

#: More distinct or longer labels than these may be ids or free text, which no message may quote.
MAX_QUOTED_LABELS = 12
MAX_QUOTED_LENGTH = 40
UNQUOTED = "a label"

_CHECK_COLUMN = "Check that it is the right column"
_NOT_A_DECISION = "It is not a decision: map a score under `score`, with `at_least` or `above`"
_SQL = sql.macros("ingest/staging/expressions")
_PSEUDONYMS = pl.Schema({"_reviewer": pl.String, "_pseudonym": pl.String, "_gone": pl.Boolean, "_withdrew": pl.Boolean})


@dataclass
class Parser:
    """Collects one SQL expression per stored column."""

    con: sql.Connection
    result: Result
    label: str
    classes: tuple[str, ...]
    decimal: str | None
    secret: bytes
    tombstones: Tombstones
    by_reviewer: bool  # the reviewer is part of the key, so an erased one's rows go whole
    #: By stored column, what each spelling of a label or group means: a class, a group, or an unknown label in quotes.
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)
    _values: dict[str, str] = field(default_factory=dict)
    _unreadable: dict[str, tuple[str, str]] = field(default_factory=dict)
    _reviewer: str | None = None
    _keyed: bool = False
    _chances: dict[str, list[str]] = field(default_factory=dict)  # the stored probabilities of each attribute

    def add(self, mapped: Field) -> None:
        column = self.result.find(mapped.column.name)
        self._keyed |= isinstance(mapped.column, CaseColumn) and mapped.column.keyed
        if column and "count" in self._values and (mapped.kind in ("group", "feature") or mapped.stored == "unit"):
            text = text_sql(column, self.result.columns[column])
            self._unreadable[f"{mapped.stored} total"] = multipliers.total_fault(mapped, text)
        if column is None:
            self._values |= {name: f"null::{type_}" for name, type_ in mapped.types.items()}
        elif mapped.kind == "feature":
            self._add_feature(mapped, column)
        elif mapped.kind == "rating" and isinstance(mapped.column, LabelColumn):
            self._add_rating(mapped, mapped.column, column)
        elif mapped.kind in ("time", "number"):
            self._add_measure(mapped, column)
        else:
            self._values[mapped.stored] = self._text(mapped, text_sql(column, self.result.columns[column]), column)

    @property
    def expressions(self) -> tuple[object, ...]:
        """Equal for two files whose cells are read in the same way."""
        return (*self._values.items(), *self._unreadable.items())

    def write(self, path: Path) -> None:
        self._withhold_behaviour()
        sql.execute(
            self.con,
            "ingest/staging/rows",
            relation=self.result.relation,
            position=self.result.position,
            values=self._values,
            unreadable=self._unreadable.values(),
            chances={name: (stored, 1 + rounding_allowance(len(stored))) for name, stored in self._chances.items()},
            erased="_pseudonyms._gone" if self._reviewer and self.by_reviewer else "false",
            cases=self.tombstones.marks("case") if "case_id" in self._values else [],
            before=self.tombstones.before if "decided_at" in self._values else None,
            reviewer=self._reviewer,
            keyed=self._keyed,
            path=str(path),
        )

    def _withhold_behaviour(self) -> None:
        tests = [self._values["consent"]] if "consent" in self._values else []
        self._values["untraced"] = "null::boolean"
        if self._reviewer and self.tombstones.marks("reviewer", "behaviour"):
            self._values["untraced"] = "nullif(_pseudonyms._withdrew, false)"
            tests.append("_pseudonyms._withdrew is not true")
        if not tests:
            return
        permitted = _SQL.all_of(tests)
        if "consent" in self._values:
            self._values["consent"] = permitted
        for role in filter(self._values.__contains__, BEHAVIOUR_ROLES):
            self._values[role] = _SQL.only_if(permitted, self._values[role])
            if role in self._unreadable:  # a value that is not kept is no reason to quarantine its decision
                test, reason = self._unreadable[role]
                self._unreadable[role] = (_SQL.all_of([permitted, test]), reason)

    def _add_feature(self, mapped: Field, column: str) -> None:
        """Nothing is parsed here, so no cell can cost a row its place."""
        type_ = self.result.columns[column]
        values = text_sql(column, type_), "null::double"
        if is_number(type_):
            number = number_sql(self.con, self.result.relation, column, type_, label=self.label, decimal=None)
            values = "null::varchar", number.value
        self._values |= dict(zip(mapped.types, values, strict=True))

    def _add_measure(self, mapped: Field, column: str) -> None:
        where = (self.con, self.result.relation, column, self.result.columns[column])
        name, missing = mapped.place.split(".", 1)[1], mapped.column.missing
        if isinstance(mapped.column, TimeColumn):
            time = time_sql(*where, label=self.label, format=mapped.column.format, missing=missing)
            self._values |= {mapped.stored: time.value, f"{mapped.stored}_utc": time.utc}
            self._unreadable[mapped.stored] = (time.unreadable, f"{name} is not a readable date or time")
        else:
            decimal = self.decimal
            if mapped.stored == "count" and not decimal:
                decimal = multipliers.decimal_of_counts(*where[:2], text_sql(*where[2:]))
            number = number_sql(*where, label=self.label, decimal=decimal, missing=missing)
            if mapped.role == CHALLENGER:
                self._values[mapped.stored] = _SQL.infinite_if(number.unreadable, number.value)
                return
            self._values[mapped.stored] = number.value
            self._unreadable[mapped.stored] = (number.unreadable, f"{name} is not a readable number")
            if mapped.stored in MULTIPLIERS:
                self._unreadable |= {fault[1]: fault for fault in multipliers.faults(mapped.stored, number.value)}
            if mapped.probability_of:
                self._chances.setdefault(mapped.probability_of, []).append(mapped.stored)

    def _add_rating(self, mapped: Field, rated: LabelColumn, column: str) -> None:
        type_, words = self.result.columns[column], [*rated.missing, *rated.values]
        number = number_sql(
            self.con, self.result.relation, column, type_, label=self.label, decimal=self.decimal, missing=words
        )
        text, listed = text_sql(column, type_), {fold(word): float(value) for word, value in rated.values.items()}
        found = self._few_spellings(mapped, text) if listed else {}
        values = {spelling: _SQL.number(listed[fold(spelling)]) for spelling in found if fold(spelling) in listed}
        self._values[mapped.stored] = _SQL.look_up(text, values, number.value)
        name = mapped.place.split(".", 1)[1]
        self._unreadable[mapped.stored] = (number.unreadable, f"{name} is not a readable number")

    def _word(self, mapped: Field, column: LabelColumn, text: str) -> str:
        words = {
            spelling: word for spelling in self._few_spellings(mapped, text) if (word := meaning_of(spelling, column))
        }
        if mapped.stored == "text_origin":
            others = {spelling: "true" for spelling, word in words.items() if word not in ORIGINS}
            self._unreadable[mapped.stored] = (
                _SQL.look_up(text, others, "false"),
                "text_origin is neither human nor model",
            )
        return _SQL.look_up(text, {spelling: quote_text(word) for spelling, word in words.items()}, "null::varchar")

    def _few_spellings(self, mapped: Field, text: str, remedy: str = _CHECK_COLUMN) -> dict[str, int]:
        found = spellings(self.con, self.result.relation, text)
        if len(found) > MAX_SPELLINGS:
            raise SettingsError(
                f"{mapped.place}: column '{mapped.column.name}' has over {MAX_SPELLINGS:,} different values. {remedy}."
            )
        return found

    def _text(self, mapped: Field, text: str, column: str) -> str:
        if mapped.kind == "word" and isinstance(mapped.column, LabelColumn):
            return self._word(mapped, mapped.column, text)
        if isinstance(mapped.column, ConsentColumn):
            return self._consent(mapped, mapped.column, text)
        if isinstance(mapped.column, AdviceColumn):
            return self._advice(mapped, mapped.column, text)
        if isinstance(mapped.column, LabelColumn):
            if mapped.kind == "group":
                found = spellings(self.con, self.result.relation, text)
                self.meanings[mapped.stored] = name_groups(found, mapped.column, mapped.place)
            else:
                found = self._few_spellings(mapped, text, _NOT_A_DECISION)
                if mapped.role != CHALLENGER:  # which is stored as it is spelt, and read when a period is counted
                    text = self._label(mapped, mapped.column, text, found)
            # A query can give a collation, under which `found` holds one spelling for several.
            return text if self.result.queried else _SQL.as_enum(text, found)
        if "INT" not in self.result.columns[column]:
            text = _SQL.trimmed(text)
        text = _SQL.without(text, mapped.column.missing)
        if mapped.stored == "override_reason":
            return _SQL.unless_longer(text, MAX_REASON_LENGTH, FREE_TEXT)
        if mapped.kind != "pseudonym":
            return text
        reviewers = sql.select(self.con, "ingest/staging/reviewers", value=text, relation=self.result.relation).rows()
        rows = [self._pseudonym_row(reviewer) for (reviewer,) in reviewers if reviewer]
        self.con.register("_pseudonyms", pl.DataFrame(rows, _PSEUDONYMS, orient="row"))
        self._reviewer = text
        return "_pseudonyms._pseudonym"

    def _pseudonym_row(self, reviewer: str) -> tuple[str, str | None, bool, bool]:
        if self.tombstones.holds("reviewer", reviewer):
            return reviewer, None, True, True
        return reviewer, pseudonym(self.secret, reviewer), False, self.tombstones.holds("behaviour", reviewer)

    def _consent(self, mapped: Field, column: ConsentColumn, text: str) -> str:
        found = self._few_spellings(mapped, text, "Map one that says yes or no")
        yes = set(map(fold, column.given)) - set(map(fold, column.missing))
        return _SQL.among(text, [spelling for spelling in found if fold(spelling) in yes])

    def _advice(self, mapped: Field, column: AdviceColumn, text: str) -> str:
        found = self._few_spellings(mapped, text, "Map one that says whether the advice was shown")

        def spelt(words: Iterable[str]) -> list[str]:
            folded = set(map(fold, words))
            return [spelling for spelling in found if fold(spelling) in folded]

        known = spelt([*column.shown, *column.withheld, *column.missing, *MISSING_WORDS])
        reason = "advice_shown is not one of its values for `shown`, `withheld` or `missing`"
        self._unreadable[mapped.stored] = (_SQL.none_of(text, known), reason)
        return _SQL.advice_shown(text, spelt(column.shown), spelt(column.withheld), spelt(column.missing))

    def _label(self, mapped: Field, column: LabelColumn, text: str, found: dict[str, int]) -> str:
        vocabulary = Vocabulary(self.classes, column)
        indexes = {spelling: vocabulary.meaning(spelling) for spelling in found}
        unknown = {fold(spelling) for spelling, index in indexes.items() if index == UNRECOGNISED}
        quotable = len(unknown) <= MAX_QUOTED_LABELS and all(len(label) <= MAX_QUOTED_LENGTH for label in unknown)
        self.meanings[mapped.stored] = {
            spelling: self.classes[index] if index != UNRECOGNISED else f"'{fold(spelling)}'" if quotable else UNQUOTED
            for spelling, index in indexes.items()
            if index is not None
        }
        return _SQL.without(text, [spelling for spelling, index in indexes.items() if index is None])
