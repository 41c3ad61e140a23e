"""Chooses the rows of a public metrics.csv, and holds them against the exact figures so that none claims more."""

import polars as pl

from empath_audit.analyses.adjusted.analysis import ANALYSIS as ADJUSTED
from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.verdicts import IS_UNFIT, OPEN, by_interval_alone, left_open, with_verdicts
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.reweighting import sample_behind
from empath_audit.bundles.public.bands import TOO_SMALL
from empath_audit.bundles.public.figures import OPEN_VERDICTS, derive, withheld
from empath_audit.bundles.public.rounding import RUNG
from empath_audit.metrics.design import Design
from empath_audit.metrics.results import FIGURES, IDENTITY
from empath_audit.metrics.selection import WITH_YOUNG, is_void

_NOT_COUNTS = "A public export shows only figures that follow from its rounded counts."
_MOST_WIDENINGS = 6
_KIND = ["metric", "subject", "construct", "attribute", "of_group", "of_stratum"]
_TRAITS = {"of_group": pl.col("group").is_not_null(), "of_stratum": pl.col("stratum").is_not_null()}
_CLOSED = [metric for metric, own in DEFINITIONS.items() if own.closed_form]


def public_figures(
    design: Design, exact: pl.DataFrame, counts: pl.DataFrame, named: pl.DataFrame, step: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The figures, and the counts with the design effects that they were made with."""
    unfit, exact = exact.filter(IS_UNFIT), by_interval_alone(exact).with_columns(**_TRAITS)
    kinds = exact.group_by(_KIND, maintain_order=True).agg(
        pl.col("observed_only").any(),
        void=pl.col("reason").filter(is_void(pl.col("reason"))).first(),
        young=pl.col("reason").eq_missing(WITH_YOUNG).any(),
    )
    shown, counts = _wide_enough(design, exact, counts, step)
    verdict = pl.col("verdict")
    overclaims = ~verdict.is_in(OPEN_VERDICTS) & verdict.ne_missing(pl.col("verdict_exact"))
    shown = withheld(shown, overclaims.fill_null(False), pl.lit(TOO_SMALL)).select(FIGURES.names())
    shown = shown.with_columns(**_TRAITS).drop("observed_only")
    shown = shown.join(kinds.filter(pl.col("void").is_null()), _KIND, nulls_equal=True, maintain_order="left")
    given = pl.col("status") != "withheld"
    shown = shown.with_columns(
        pl.when(given).then("observed_only"),
        reason=pl.when(given & pl.col("young") & pl.col("reason").is_null())
        .then(pl.lit(WITH_YOUNG))
        .otherwise("reason"),
    )
    rest = _not_shown(design, kinds, named).join(shown, IDENTITY, "anti", nulls_equal=True, maintain_order="left")
    table = pl.concat([shown, rest], how="diagonal_relaxed")
    for name, order, on in (("kind", kinds.select(_KIND[:4]), _KIND[:4]), ("place", named, ["attribute", "group"])):
        order = order.unique(maintain_order=True).with_row_index(name)
        table = table.join(order, on, "left", nulls_equal=True, maintain_order="left")
    table = table.sort("of_stratum", "kind", pl.when(~pl.col("of_stratum")).then("place"), maintain_order=True)
    return left_open(_against_limits(design, table.select(FIGURES.names()).cast(FIGURES), exact), unfit), counts


def _against_limits(design: Design, public: pl.DataFrame, exact: pl.DataFrame) -> pl.DataFrame:
    """From the intervals that are shown, so a withheld figure has no verdict. None says more than the exact one."""
    if not design.further_limits:
        return public
    exact = exact.select(*IDENTITY, exact="verdict").unique(IDENTITY, keep="first")
    judged = with_verdicts(public, LimitBook.of_design(design)).with_columns(before=public["verdict"])
    judged = judged.join(exact, IDENTITY, "left", nulls_equal=True, maintain_order="left")
    sound = pl.col("verdict").eq_missing(pl.col("before")) | pl.col("verdict").eq_missing(pl.col("exact"))
    return judged.with_columns(verdict=pl.when(sound).then("verdict").otherwise(pl.lit(OPEN))).select(FIGURES.names())


def _wide_enough(
    design: Design, exact: pl.DataFrame, counts: pl.DataFrame, step: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A comparison of clustered rates can be less sure than their own design effects say. Those are then raised."""
    table = ["subject", "attribute", "of_stratum"]
    exact = exact.select(*IDENTITY, "ci_low", "ci_high", "n_effective", "verdict").unique(IDENTITY, keep="first")
    narrower = (pl.col("ci_low") > pl.col("ci_low_exact") + 1e-9) | (pl.col("ci_high") < pl.col("ci_high_exact") - 1e-9)
    for left in reversed(range(_MOST_WIDENINGS + 1)):
        shown = derive(design, counts, step)
        shown = shown.join(exact, IDENTITY, "left", suffix="_exact", nulls_equal=True, maintain_order="left")
        short = (narrower & pl.col("n_effective_exact").is_not_null() & pl.col("metric").is_in(_CLOSED)).fill_null(
            False
        )
        raised = shown.filter(short).with_columns(**_TRAITS).select(*table, by=RUNG).unique()
        if raised.is_empty() or not left:
            break
        counts = (
            counts.with_columns(**_TRAITS)
            .join(raised, table, "left", nulls_equal=True, maintain_order="left")
            .with_columns(design_effect=(pl.col("design_effect") * pl.col("by").fill_null(1)).round(2))
            .select(counts.columns)
        )
    return withheld(shown, short, pl.lit(TOO_SMALL)), counts


def _not_shown(design: Design, kinds: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """A row with no number for each figure, of each named group. One that needs more than counts has none by group."""
    metrics = [metric for metric, own in DEFINITIONS.items() if own.discloses is not None]
    metrics += list(ADJUSTED.metrics) if design.strata and not design.factors else []
    counted = pl.col("metric").is_in(metrics)
    kinds = kinds.filter(~pl.col("of_stratum"), counted | pl.col("attribute").is_null())
    rows = pl.concat(
        [
            kinds.filter(~pl.col("of_group")),
            kinds.filter("of_group").join(named, "attribute", maintain_order="left_right"),
        ],
        how="diagonal",
    )
    small = counted & pl.col("construct").is_null() & pl.lit(not design.weighted) & (sample_behind(design) == "")
    return rows.with_columns(
        stratum=pl.lit(None, pl.String),
        status=pl.when(pl.col("void").is_null()).then(pl.lit("withheld")).otherwise(pl.lit("undefined")),
        reason=pl.coalesce("void", pl.when(small).then(pl.lit(TOO_SMALL)), pl.lit(_NOT_COUNTS)),
        observed_only=pl.when(pl.col("void").is_not_null()).then("observed_only"),
    )
