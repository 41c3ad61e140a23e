"""Counts by day that tell whether the feed is sound. They count rows, whatever their weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from empath_audit import sql
from empath_audit.analyses.seam import Counting
from empath_audit.analyses.trends.daily import DAILY, group_names
from empath_audit.ingest.fields import probability_fields
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.columns import SCORE_ROLES
from empath_audit.warehouse.counts.slicing import group_columns

#: Rows with a value. `subject` is the setting, and `group` the construct or the probability, where it has several.
FILLED = "feed_filled"
#: Known outcomes that equal the decision which took effect.
MATCHED = "feed_matched"
#: The rows of each group, as `n` alone.
MEMBERS = "feed_members"
OUTCOME = "columns.outcome"


@dataclass(frozen=True)
class _FeedShare:
    subject: str
    test: str
    among: str = "true"
    group: str | None = None
    metric: str = FILLED


def count_feed(window: Counting) -> pl.DataFrame:
    parts = list(_ratings(window))
    if shares := [*_decisions(window), *_descriptions(window)]:
        counts = sql.select(window.con, "trends/feed", shares=shares, groups=group_columns(window.design))
        named = pl.DataFrame(shares).select("metric", "subject", "group", place=pl.int_range(pl.len(), dtype=pl.Int32))
        parts.append(counts.join(named, "place"))
        parts.append(counts.join(group_names(window.design), ["index", "code"]).with_columns(metric=pl.lit(MEMBERS)))
    return pl.concat([DAILY.to_frame(), *parts], how="diagonal_relaxed").select(DAILY.names()).filter(pl.col("n") > 0)


def _decisions(window: Counting) -> Iterator[_FeedShare]:
    design, columns = window.design, window.settings.columns
    if design.has_outcome and not design.by_model:
        decision = "coalesce(final, human, model)"
        yield _FeedShare(OUTCOME, f"{decision} = outcome", f"{decision} = outcome is not null", metric=MATCHED)
    if columns.model_version:
        yield _FeedShare("columns.model_version", "model_version is not null")
    if design.ratings:
        return
    for subject, role in SCORE_ROLES.items():
        if design.labellers and subject != "model":  # blanks are expected, and labels come in batches
            continue
        if getattr(columns, subject):
            yield _FeedShare(f"columns.{subject}", f"{subject} is not null")
        if columns.score_of(subject):
            yield _FeedShare(f"columns.{role}", f"{subject}_score is not null")
    for stage, column in zip(design.stages, design.stage_columns(), strict=True):
        yield _FeedShare(f"stages.{stage.name}", f"{column} is not null")
    if design.has_outcome and not design.labelled:
        yield _FeedShare(OUTCOME, "coalesce(outcome_logged, outcome is not null)", "revealed is not false")


def _descriptions(window: Counting) -> Iterator[_FeedShare]:
    design = window.design
    for key, prefix, attributes in (("groups", "g", design.attributes), ("strata", "s", design.strata)):
        for index, attribute in enumerate(attributes):
            yield _FeedShare(f"{key}.{attribute.name}", _is_known(f"{prefix}{index}", attribute.groups))
    for index, factor in enumerate(window.factors):
        test = _is_known(f"x{index}", factor.categories) if factor.value else "false"
        yield _FeedShare(f"factors.{factor.name}", test)
    for index, probable in enumerate(design.probable):
        fields = probability_fields(window.settings, probable.name)
        places = [place for place, field in enumerate(fields) if field.probability_of]
        for place, group in zip(places, probable.groups, strict=True):
            yield _FeedShare(f"groups.{probable.name}", f"p{index}_{place} is not null", group=group)


def _is_known(column: str, labels: Sequence[str]) -> str:
    return f"{column} <> {labels.index(UNKNOWN)}" if UNKNOWN in labels else f"{column} is not null"


def _ratings(window: Counting) -> Iterator[pl.DataFrame]:
    if (layout := window.settings.layout) and (ratings := window.design.ratings):
        expected = {"outcome", *["human"] * window.design.labellers} if window.design.labelled else set()
        expected |= {"human"} if window.design.labelled and "outcome" not in layout.raters else set()
        roles = [role for role in layout.raters if role not in expected]
        counts = sql.select(window.con, "trends/feed_ratings", roles=roles, constructs=len(ratings.constructs))
        logged = [(index, own.name) for index, own in enumerate(ratings.constructs) if not own.is_total]
        names = pl.DataFrame(logged, {"construct": pl.Int32, "group": pl.String}, orient="row")
        yield counts.join(names, "construct").with_columns(metric=pl.lit(FILLED))
