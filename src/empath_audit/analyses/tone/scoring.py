"""Gives each stored text a tone, once."""

import polars as pl

from empath_audit import progress, sql
from empath_audit.analyses.tone.classifier import Classifier
from empath_audit.analyses.tone.lexicon import Lexicon
from empath_audit.ingest.fields import fields_of, stored_types
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.tone import MAX_CHARACTERS, STORED, Scorer, scores_tone

_TEXTS_AT_ONCE = 5_000
_SCORES = pl.Schema({"number": pl.Int64, "tone": pl.Float64, "tone_words": pl.Int32, "tone_known": pl.Int32})


def score_texts(warehouse: Warehouse, *, staged: bool = False) -> None:
    """Call it after loading, and after consent has been enforced. A one-off audit's rows are `staged` in files."""
    settings, con = warehouse.settings, warehouse.con
    if not scores_tone(settings):
        return
    scorer: Scorer = Classifier(settings.tone.model, settings) if settings.tone.model else Lexicon()
    params = {"scorer": scorer.identity}
    if not staged:
        warehouse.add_columns("decisions_versions", stored_types(fields_of(settings, "decisions")) | STORED)
        if not sql.fetch(con, "tone/owed", params):
            return
    sql.execute(con, "tone/texts", None if staged else params, staged=staged)
    if not staged:
        sql.execute(con, "tone/reuse", params)
    _score_the_rest(con, scorer)
    sql.execute(con, "tone/staged" if staged else "tone/store", None if staged else params)
    con.execute("drop table _texts; drop table _scores")


def _score_the_rest(con: sql.Connection, scorer: Scorer) -> None:
    total = sql.count(con, "_texts")
    for start in range(0, total, _TEXTS_AT_ONCE):
        progress.say(f"Scoring the tone of texts ({start:,} of {total:,})")
        texts = sql.select(
            con, "tone/unscored", {"start": start, "end": start + _TEXTS_AT_ONCE, "most": MAX_CHARACTERS}
        )
        scores = [(number, *scorer.score(text)) for number, text in texts.iter_rows()]
        sql.append(con, "_scores", pl.DataFrame(scores, _SCORES, orient="row"))
