"""Chooses the cases to review, and writes them with what a reviewer needs."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.analyses.patterns.wording import HEADS, label, segment
from empath_audit.proposals.correction.fit import Correction
from empath_audit.proposals.review.columns import QUEUE
from empath_audit.proposals.review.verdicts import standing_verdicts
from empath_audit.proposals.rows import case_order
from empath_audit.proposals.segments import stored_rule
from empath_audit.storage import parquet_bytes, write_atomically
from empath_audit.warehouse.disagreements.table import FEATURE, GROUP
from empath_audit.warehouse.store import Warehouse

_ONE_RANDOM_IN = 3


def write_queue(warehouse: Warehouse, rows: pl.DataFrame, correction: Correction | None) -> None:
    """`rows` has the columns that `trust.by_part` adds. Every case with a verdict is written too, however old.

    A case that nobody could tell stays in the queue for others. Such cases take at most half of it, the latest first.
    """
    paths, size = warehouse.settings.paths, warehouse.settings.learning.queue_size
    reviewed = sql.select(warehouse.con, "proposals/reviewed")
    untold = (
        reviewed.join(standing_verdicts(warehouse), on="case_id", how="anti", maintain_order="left")
        .join(rows, on="case_id", how="semi", maintain_order="left")
        .head(size // 2)
    )
    open_ = rows.drop_nulls(["human", "model"]).join(reviewed, on="case_id", how="anti", maintain_order="left")
    chosen = choose(open_, correction, size - len(untold))
    earlier = _detailed(warehouse, reviewed, correction)
    again = earlier.join(untold, on="case_id", how="semi", maintain_order="left")
    write_atomically(paths.reviewed, parquet_bytes(earlier), mode=0o600)
    write_atomically(
        paths.queue, parquet_bytes(pl.concat([_detailed(warehouse, chosen, correction), again])), mode=0o600
    )


def _detailed(warehouse: Warehouse, chosen: pl.DataFrame, correction: Correction | None) -> pl.DataFrame:
    """One judgement of each case, with `why`, as a reviewer needs it."""
    con = warehouse.con
    if chosen.is_empty():
        return pl.DataFrame(schema=QUEUE)
    con.register("_queued", chosen.select("case_id", "day", "human"))
    texts = sql.select(con, "proposals/texts", stored=con.table("decisions_versions").columns)
    con.unregister("_queued")
    parts = correction.contributions(chosen).to_dicts() if correction else [{}] * len(chosen)
    words = _pattern_words(warehouse)
    items = [
        row
        | {
            "groups": described(row, GROUP),
            "features": described(row, FEATURE),
            "patterns": [words.get(name, name) for name in row["patterns"] or ()],
            "contributions": [{"name": name, "value": value} for name, value in own.items() if value],
        }
        for row, own in zip(chosen.join(texts, on="case_id", maintain_order="left").to_dicts(), parts, strict=True)
    ]
    return pl.DataFrame([{name: item[name] for name in QUEUE} for item in items], QUEUE)


def choose(rows: pl.DataFrame, correction: Correction | None, size: int) -> pl.DataFrame:
    """One judgement per case, with `why`. An outcome outranks a verdict, so cases that have one come last."""
    log_odds = pl.lit(correction.log_odds(rows) if correction else 0.0)
    rows = rows.with_columns(
        lot=_lots(rows[case_order(rows)]),
        settled=pl.col("outcome").is_not_null(),
        unsure=pl.col("recency") / (1 + log_odds.fill_null(0).cosh()),
    )
    drawn = rows.sort("settled", "lot", maintain_order=True).unique("case_id", keep="first", maintain_order=True)
    random = drawn.head(size // _ONE_RANDOM_IN)
    # Each further case from a segment is worth less, so that the most doubtful one does not take the whole queue.
    informative = (
        rows.filter(pl.col("human") != pl.col("model"))
        .join(random, on="case_id", how="anti", maintain_order="left")
        .sort("unsure", "lot", descending=True, maintain_order=True)
        .unique("case_id", keep="first", maintain_order=True)
        .with_columns(worth=pl.col("doubt") / pl.int_range(1, pl.len() + 1).over("segment", "settled"))
        .sort("settled", "worth", descending=[False, True], maintain_order=True)
        .drop("worth")
        .head(size - len(random))
    )
    random = drawn.join(informative, on="case_id", how="anti", maintain_order="left").head(size - len(informative))
    both = pl.concat([informative.with_columns(why=pl.lit("informative")), random.with_columns(why=pl.lit("random"))])
    # After the first, places follow no rule that would tell a blind reviewer which cases are disagreements.
    first = (pl.int_range(pl.len()) == 0) & (pl.col("why") == "informative")
    return both.sort("settled", ~first, _lots(both[case_order(both)], "place"), maintain_order=True)


def _pattern_words(warehouse: Warehouse) -> dict[str, str]:
    """By a pattern's name in the data set."""
    stored = warehouse.con.sql("select distinct conditions from confirmed_patterns").fetchall()
    rules = [stored_rule(rule) for (rule,) in stored]
    return {label(kind, rule): f"{head} when {segment(rule)}" for rule in rules for kind, head in HEADS.items()}


def _lots(cases: pl.Series, purpose: str = "draw") -> pl.Series:
    """The same for a case in every run, so that the sample does not churn."""
    digests = (hashlib.sha256(f"{purpose}:{case}".encode()).digest()[:7] for case in cases)
    return pl.Series([int.from_bytes(digest) for digest in digests], dtype=pl.Int64)


def described(row: Mapping[str, Any], prefix: str) -> Sequence[Mapping[str, str | None]]:
    return [
        {"name": name.removeprefix(prefix), "value": f"{value:.12g}" if isinstance(value, float) else value}
        for name, value in row.items()
        if name.startswith(prefix)
    ]
