"""Reads each challenger's stored column as decisions.

A challenger decided nothing, so a fault in its column never costs a row its place. The case counts as not scored.
"""

from dataclasses import dataclass

from empath_audit import sql
from empath_audit.ingest.fields import challenger_fields
from empath_audit.ingest.staging.spellings import spellings
from empath_audit.settings.labels import UNRECOGNISED, Vocabulary
from empath_audit.settings.model import Settings

_SQL = sql.macros("warehouse/window/challengers")


@dataclass(frozen=True)
class CodedChallenger:
    """SQL over a row `d` of the current decisions."""

    decision: str
    score: str
    faulty: str  # its value is unreadable, out of range or no class


def code_challengers(con: sql.Connection, settings: Settings) -> list[CodedChallenger]:
    """In the order of the settings. One with more faults than `max_bad_share` has scored no case at all."""
    coded = []
    for name, challenger in settings.challengers.items():
        stored = {key: field.stored for key, field in challenger_fields(name, challenger).items()}
        score = _SQL.score(stored.get("score"), challenger.range)
        if column := challenger.decision_column:
            vocabulary = Vocabulary(settings.class_names, column)
            found = spellings(con, "current_decisions", sql.quote_name(stored["decision"]))
            meanings = {spelling: vocabulary.meaning(spelling) for spelling in sorted(found)}
            classes = {own: index for own, index in meanings.items() if index not in (None, UNRECOGNISED)}
            decision = _SQL.labelled(stored["decision"], classes)
            faulty = _SQL.among(stored["decision"], [own for own, index in meanings.items() if index == UNRECOGNISED])
        else:
            decision = _SQL.cut(score, challenger, settings.positive_index)
            faulty = _SQL.lost(stored["score"], score)
        faults, sound = sql.select(con, "warehouse/window/challenger_faults", decision=decision, faulty=faulty).row(0)
        if faults > settings.max_bad_share * (faults + sound):  # what is left may be one class, or one end of the scale
            decision, score = "null::tinyint", "null::double"
        coded.append(CodedChallenger(decision, score, faulty))
    return coded
