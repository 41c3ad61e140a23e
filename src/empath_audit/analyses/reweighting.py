"""With `labelled: by_model`, the labelled rows are audited again as a weighted sample, for the figures that use labels.

Human decisions and outcomes can be on different rows, so there is a sample for each, and one for both. A sample's
name is its columns, such as "human-outcome".
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import polars as pl

from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.reference import reference_of
from empath_audit.metrics.results import FIGURES, IDENTITY
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.metrics.slices import Groups
from empath_audit.prose import listed, quoted

CANNOT_WEIGH = (
    "The labels were drawn within each of the model's decisions, and this figure cannot be weighted for that."
)
_NO_LABEL = "No labelled case is among those of this figure."
#: These say how much of the log has something, whatever the labels are.
_OF_THE_LOG = ("outcome_coverage", "tone_scored", "tone_words_known")
_OF_PEOPLE = ("human", "human_initial", "pair")


def samples_of(design: Design) -> dict[str, tuple[str, ...]]:
    """The columns of each, by its name."""
    sampled = design.sampled if design.by_model else ()
    return {"-".join(labels): labels for size in (1, 2) for labels in combinations(sampled, size)}


def stored_as(sample: str, analysis: str = "") -> str:
    """The name of a sample's counts, or of one analysis's own counts of it, among those of a result."""
    return "-".join(filter(None, ("labelled", sample, analysis)))


def sample_behind(design: Design) -> pl.Expr:
    """For each row of a table of figures, the name of the sample that it must come from, or "" for all rows."""
    metric = pl.col("metric")
    exempt = [*_OF_THE_LOG, *(name for own in ANALYSES if own.by_model == "own" for name in own.metrics)]
    paired = [name for name, own in DEFINITIONS.items() if "human" in (own.discloses or ())]
    uses = {
        "human": pl.col("subject").is_in(_OF_PEOPLE) | metric.is_in(paired),
        "outcome": metric.is_in([name for name, own in DEFINITIONS.items() if rests_on_outcomes(name, own)]),
    }
    found = pl.lit("")
    for name, labels in samples_of(design).items():  # the one of both columns comes last, and so prevails
        needed = pl.all_horizontal(~metric.is_in(exempt), *(uses[label] for label in labels))
        found = pl.when(needed).then(pl.lit(name)).otherwise(found)
    return found


def sample_design(design: Design, counts: Counts, slicings: Sequence[Groups]) -> Design:
    """From the counts of all rows, whose reference groups it keeps."""
    found = {groups.attribute: groups for groups in slicings}
    attributes = tuple(
        replace(own, reference=reference_of(design, counts, found[own.name]).name or own.reference)
        for own in design.attributes
    )
    return replace(design, attributes=attributes, weighted=True, sampled=())


def why_unusable(design: Design, labels: Sequence[str], shares: pl.DataFrame) -> str | None:
    """`shares` comes from `label_shares`."""
    lacking = shares.filter(labelled=0)["model"].drop_nulls()
    if lacking.is_empty():
        return None
    what = " and ".join({"human": "a human decision", "outcome": "an outcome"}[label] for label in labels)
    decisions = listed([quoted(design.classes[index]) for index in lacking], joiner="or")
    return f"No case where the model chose {decisions} has {what}, so the labels cannot stand for all cases."


def reweighted(
    design: Design, figures: pl.DataFrame, samples: Mapping[str, pl.DataFrame], unusable: Mapping[str, str]
) -> pl.DataFrame:
    """The figures of all rows, in which each that uses a label is that of its sample, or else undefined."""
    if not samples_of(design):
        return figures
    keys, rest = [*IDENTITY, "sample"], [name for name in FIGURES if name not in IDENTITY]
    parts = [table.with_columns(sample=pl.lit(name)) for name, table in samples.items()]
    taken = pl.concat([FIGURES.to_frame().with_columns(sample=pl.lit("")), *parts])
    taken = taken.unique(keys, keep="first", maintain_order=True)
    both = figures.with_columns(sample=sample_behind(design))
    both = both.join(taken, keys, "left", suffix="_weighted", nulls_equal=True, maintain_order="left")
    otherwise = pl.when(pl.col("n") == 0).then(pl.lit(_NO_LABEL)).otherwise(pl.lit(CANNOT_WEIGH))
    undefined = {
        "n": pl.col("n"),
        "status": pl.lit("undefined"),
        "reason": pl.coalesce(pl.col("sample").replace_strict(unusable, default=None), otherwise),
        "observed_only": pl.col("observed_only"),
    }
    chosen = (
        pl.when(sample="")
        .then(name)
        .when(pl.col("status_weighted").is_not_null())
        .then(f"{name}_weighted")
        .otherwise(undefined.get(name))
        .alias(name)
        for name in rest
    )
    return both.with_columns(chosen).select(FIGURES.names()).cast(FIGURES)
