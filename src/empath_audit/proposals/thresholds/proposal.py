"""The standing threshold proposal, from the cases of the trailing window."""

import polars as pl

from empath_audit import sql
from empath_audit.analyses.thresholds.fit import study_thresholds
from empath_audit.analyses.thresholds.wording import narrowly_met
from empath_audit.ingest.staging.spellings import name_groups
from empath_audit.metrics.design import UNKNOWN, Attribute
from empath_audit.proposals.proposal import Proposal
from empath_audit.proposals.rows import are_pending, for_version, mature, of_latest_version
from empath_audit.proposals.thresholds.policy import body_of
from empath_audit.reports.thresholds import section
from empath_audit.reports.thresholds.charts import panels
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import GROUP
from empath_audit.warehouse.window.groups import in_order


def propose(rows: pl.DataFrame, settings: Settings) -> Proposal:
    """`rows` are those of the disagreement data set for the window."""
    if settings.thresholds is None:
        return Proposal("thresholds", section.TITLE, "Set `thresholds` to have cuts of the score proposed.")
    version = None
    if settings.columns.model_version:
        rows, version = of_latest_version(rows.drop_nulls("model_score"))
    judgements, attributes = _coded(mature(rows), settings)
    with sql.scratch_connection(settings.memory) as (con, _):
        con.register("judgements", judgements)
        study = study_thresholds(con, settings, attributes, pending=are_pending(rows))
    assert study is not None
    tables = section.tables(study) if study.options else []
    return Proposal(
        "thresholds",
        section.TITLE,
        study.sentence,
        body_of(study, settings) if study.recommended else None,
        [*study.warnings, *narrowly_met(study), *([for_version(version)] if version else [])],
        [table.as_text() for table in tables],
        [{"title": panel.title, "svg": panel.svg, "alt": panel.alt} for panel in panels(study)],
        study.figures(),
        protected=study.recommended == "per_group",
    )


def _coded(rows: pl.DataFrame, settings: Settings) -> tuple[pl.DataFrame, list[Attribute]]:
    """Codes in place of names. Each period spelt its groups on its own, so they are matched again."""
    classes = {name: code for code, name in enumerate(settings.class_names)}
    codes = [pl.col("human", "model", "outcome").replace_strict(classes, default=None, return_dtype=pl.Int8)]
    attributes = []
    for index, (name, column) in enumerate(settings.observed_groups.items()):
        spelt = rows[GROUP + name].fill_null(UNKNOWN).alias("spelt")
        named = name_groups(dict(spelt.value_counts().rows()), column.model_copy(update={"values": {}}), name)
        groups = in_order(set(named.values()), column)
        places = {spelling: groups.index(group) for spelling, group in named.items()}
        codes.append(pl.lit(spelt.replace_strict(places, default=None, return_dtype=pl.Int16)).alias(f"g{index}"))
        attributes.append(Attribute(name, tuple(groups)))
    return rows.select("case_id", "day", "model_score", *codes, mature=True), attributes
