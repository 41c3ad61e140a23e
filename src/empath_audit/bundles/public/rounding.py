"""Turns a period's exact counts into bands. No count reaches a public figure by any other way."""

from collections.abc import Iterator
from itertools import product
from math import prod

import polars as pl

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.reweighting import sample_behind
from empath_audit.bundles.public.bands import BANDS, OF_LEAD, OF_RATE, PLACE, STEP, UNCOMPARED, banded
from empath_audit.bundles.public.joint import JOINT, part_name
from empath_audit.bundles.public.sums import with_sums
from empath_audit.bundles.snapshot import Snapshot
from empath_audit.metrics.definition import RATE
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import BOUNDS
from empath_audit.reports.content import WITHHELD_GROUPS

#: Design effects are rounded up to a power of this.
RUNG = 1.26
#: Few events raise a design effect by a rule that would tell their number, but not beyond this.
_EFFECT_OF_FEW = 3.0
_MOST_CLASSES = 4  # of a table of joint counts
_RATES = [metric for metric, own in DEFINITIONS.items() if own.discloses is not None and own.interval == RATE]
_IN_GROUP, _IN_TABLE = ["attribute", "group"], ["metric", "subject", "attribute"]
_EXACT = pl.Schema({**dict.fromkeys((*PLACE, "part"), pl.String), "count": pl.Int64, "effect": pl.Float64})
_EFFECT = (pl.col("n") / pl.col("n_effective")).fill_nan(None).alias("effect")


def step_of(snapshot: Snapshot) -> int:
    """Where each case is judged ten times, a band of ten judgements would give the number of cases."""
    results = snapshot.content.results
    return STEP * max(round(results.judgements / max(results.cases, 1)), 1)


def named_groups(snapshot: Snapshot) -> pl.DataFrame:
    """The attribute and group of everyone, of each group that is large enough to name, and of a stand-in for the rest.

    A pair of attributes has a stand-in whenever a combination is not named, whether or not it has rows.
    """
    design = snapshot.content.design
    sizes = snapshot.counts.group_by(*_IN_GROUP, "unit", maintain_order=True).agg(pl.sum("n"))
    large = pl.col("n") > pl.when(unit="cases").then(STEP).otherwise(step_of(snapshot))
    named = sizes.filter(large.all().over(_IN_GROUP) | pl.col("attribute").is_null()).select(_IN_GROUP)
    named = named.unique(maintain_order=True)
    found = dict(named.group_by("attribute").len().rows())
    shown = {own.name: found.get(own.name, 0) + (found.get(own.name, 0) < len(own.groups)) for own in design.attributes}
    possible = shown | {" & ".join(pair): prod(map(shown.__getitem__, pair)) for pair in product(shown, repeat=2)}
    attributes = sizes["attribute"].drop_nulls().unique(maintain_order=True)
    others = [(name, WITHHELD_GROUPS) for name in attributes if found.get(name, 0) < possible[name]]
    return pl.concat([named, pl.DataFrame(others, named.schema, orient="row")])


def round_counts(snapshot: Snapshot) -> pl.DataFrame:
    """As in `counts.csv`. Which rows it has, and their order, follow from the bands and the names alone."""
    design, step, named = snapshot.content.design, step_of(snapshot), named_groups(snapshot)
    if design.weighted:
        return BANDS.to_frame()
    figures = snapshot.content.results.figures.filter(pl.col("construct").is_null(), sample_behind(design) == "")
    figures = figures.with_columns(_EFFECT)
    rates = figures.filter(pl.col("metric").is_in(_RATES), pl.col("events").is_not_null())
    rates = _on_grid(pl.concat([rates, *_complete_accuracies(rates)], how="diagonal"), named, step)
    parts = [
        _parts(rates, OF_RATE, pl.col("events"), pl.col("n") - pl.col("events")),
        *_leads(figures, rates),
        *_joint(design, figures, snapshot.counts, named),
        *([_uncompared(figures, rates, step)] if design.strata and not design.factors else []),
    ]
    table = pl.concat(parts)
    unnamed = pl.col("group").eq_missing(WITHHELD_GROUPS)
    least, most = banded(pl.when(unnamed).then(0).otherwise("count"), step)
    references = figures.filter(metric="reference_ratio").select("attribute", group="high_group")
    table = table.join(
        references.drop_nulls().unique().with_columns(is_reference=True), _IN_GROUP, "left", maintain_order="left"
    )
    table = table.with_columns(
        pl.col("is_reference").fill_null(False), at_least=least, at_most=pl.when(~unnamed).then(most)
    )
    table = with_sums(design, table.with_columns(redacted=pl.col("at_least") == 0))
    return _with_design_effects(table).select(BANDS.names()).cast(BANDS)


def _with_design_effects(table: pl.DataFrame) -> pl.DataFrame:
    """A subject's figures that rest on a redacted count all get the same one."""
    redacted = pl.col("redacted")
    raw = (pl.col("metric") == "favourable_rate") & pl.col("stratum").is_null()
    few = (
        pl.when(part=UNCOMPARED)
        .then((redacted & raw).any().over("subject", *_IN_GROUP))
        .otherwise(redacted.any().over(PLACE))
    )
    table, few = table.with_columns(few=few), pl.col("few")
    shared = pl.max_horizontal(pl.col("effect").filter(few).max().over("subject"), _EFFECT_OF_FEW)
    clustered = pl.col("effect").is_not_null().any().over("metric", "subject")
    effect = pl.when(few & clustered).then(shared).when(~few).then("effect")
    return table.with_columns(design_effect=(RUNG ** (effect.log(RUNG) - 1e-9).ceil().clip(1)).round(2))


def _parts(rows: pl.DataFrame, names: tuple[str, ...], *counts: pl.Expr) -> pl.DataFrame:
    both = rows.select(*PLACE, "effect", part=pl.lit(list(names)), count=pl.concat_list(counts))
    return both.explode("part", "count").select(_EXACT.names()).cast(_EXACT)


def _on_grid(rates: pl.DataFrame, named: pl.DataFrame, step: int) -> pl.DataFrame:
    """A row for every named group, in every stratum that is large enough to name: a missing row would tell a zero."""
    shown = (pl.col("events") > step) | (pl.col("n") - pl.col("events") > step)
    strata = rates.filter(pl.col("stratum").is_null() | (pl.col("attribute").is_null() & shown))
    strata = strata.select("metric", "subject", "stratum").unique(maintain_order=True)
    tables = rates.select(*_IN_TABLE, pooled=pl.col("stratum").is_null()).unique(maintain_order=True)
    strata = strata.with_columns(pooled=pl.col("stratum").is_null())
    grid = tables.join(strata, ["metric", "subject", "pooled"], maintain_order="left_right")
    grid = grid.join(named, "attribute", nulls_equal=True, maintain_order="left_right")
    rates = rates.select(*PLACE, "events", "n", "effect").unique(PLACE, keep="first")
    rates = grid.join(rates, PLACE, "left", nulls_equal=True, maintain_order="left")
    return rates.with_columns(pl.col("events", "n").fill_null(0))


def _beside(rows: pl.DataFrame, rates: pl.DataFrame, **metrics: str) -> pl.DataFrame:
    """Those of the rows that have these rates of the pair, with the events of each."""
    for name, metric in metrics.items():
        events = rates.filter(metric=metric, subject="pair").select(*_IN_GROUP, pl.col("events").alias(name))
        rows = rows.join(events, _IN_GROUP, nulls_equal=True, maintain_order="left")
    return rows


def _complete_accuracies(rates: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """By group, for the Empathy Index."""
    both = rates.filter(pl.col("attribute").is_not_null(), metric="both_right")
    for subject, alone in (("human", "contextual_gap"), ("model", "cognitive_correction")):
        yield _beside(both, rates, alone=alone).with_columns(
            metric=pl.lit("complete_accuracy"), subject=pl.lit(subject), events=pl.col("events") + pl.col("alone")
        )


def _leads(figures: pl.DataFrame, rates: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each such figure is the rows that one side wins, less those that the other does, over `n`."""
    human, model, net = pl.col("human"), pl.col("model"), (pl.col("value").fill_null(0) * pl.col("n")).round()
    sides = {
        "accuracy_difference": (model, human),
        BOUNDS[0]: (model, model - net),
        BOUNDS[1]: (human + net, human),
        "review_effect": (human, model),
    }
    for metric, (ahead, behind) in sides.items():
        rows = figures.filter(metric=metric)
        if rows["value"].count():
            rows = _beside(rows, rates, human="contextual_gap", model="cognitive_correction")
            yield _parts(rows, OF_LEAD, ahead, behind, pl.col("n") - ahead - behind)


def _joint(design: Design, figures: pl.DataFrame, counts: pl.DataFrame, named: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """For everyone. A group has only its table of two classes, which its rates of overrides hold already."""
    singles = pl.col("attribute").is_in([own.name for own in design.attributes]) & (len(design.classes) == 2)
    for table, (variables, metrics) in JOINT.items():
        own = figures.filter(pl.col("metric").is_in(metrics))
        if own.is_empty() or (table != "kappa" and len(design.classes) > _MOST_CLASSES):
            continue
        places = named.filter(pl.col("attribute").is_null() | (singles & (table == "kappa")))
        cells = [
            (*(design.classes[index] for index in cell), part_name(variables, cell))
            for cell in product(range(len(design.classes)), repeat=len(variables))
        ]
        found = counts.filter(unit="judgements").group_by(*_IN_GROUP, *variables).agg(count=pl.sum("n"))
        rows = places.join(
            pl.DataFrame(cells, [*variables, "part"], orient="row"), how="cross", maintain_order="left_right"
        )
        for other, on in ((found, variables), (own.group_by(_IN_GROUP).agg(pl.max("effect")), ())):
            rows = rows.join(other, [*_IN_GROUP, *on], "left", nulls_equal=True, maintain_order="left")
        rows = rows.with_columns(
            pl.col("count").fill_null(0), metric=pl.lit(table), subject=pl.lit("pair"), stratum=None
        )
        yield rows.select(_EXACT.names()).cast(_EXACT)


def _uncompared(figures: pl.DataFrame, rates: pl.DataFrame, step: int) -> pl.DataFrame:
    """A group's rows outside the strata where both its own rate and the reference's are shown."""
    own = ["subject", *_IN_GROUP]
    references = figures.filter(metric="reference_ratio").select("subject", "attribute", group="high_group").unique()
    rates = rates.filter(metric="favourable_rate")
    shown = rates.filter((pl.col("events") > step) | (pl.col("n") - pl.col("events") > step)).drop_nulls("stratum")
    shared = shown.join(shown.join(references, own, "semi"), ["subject", "attribute", "stratum"], "semi")
    effects = figures.filter(metric="adjusted_ratio").select(*own, "effect")
    rows = rates.filter(pl.col("stratum").is_null()).drop("effect").join(effects, own, maintain_order="left")
    rows = rows.join(shared.group_by(own).agg(compared=pl.sum("n")), own, "left", maintain_order="left")
    rest = pl.col("n") - pl.col("compared").fill_null(0)
    return _parts(rows.with_columns(metric=pl.lit("adjusted_ratio")), (UNCOMPARED,), rest)
