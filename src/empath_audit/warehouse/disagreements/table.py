"""The stored rows of the data set and the view over them, kept within what the settings permit."""

from empath_audit import sql
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.tone import scores_tone
from empath_audit.warehouse.window.judgements import TRACES
from empath_audit.warehouse.window.multipliers import multiplier_of

TABLE = "disagreement_rows"
BEHAVIOUR = (*TRACES, "tone")

#: What the columns of a group, and of a feature that is a category or a number, start with.
GROUP, FEATURE, NUMBER = "group_", "feature_", "numeric_feature_"


def define(warehouse: Warehouse) -> None:
    """Bring the view in line with today's settings, and with the kinds of value that each feature has had."""
    con, settings = warehouse.con, warehouse.settings
    sql.execute(con, "warehouse/disagreements/schema")
    groups = [GROUP + name for name in settings.observed_groups]
    features = {FEATURE + own.name: NUMBER + own.name for own in settings.searched_features}
    types = dict.fromkeys([*groups, *features], "varchar") | dict.fromkeys(features.values(), "double")
    multipliers = list(filter(None, [multiplier_of(settings)]))
    types |= dict.fromkeys(multipliers, "double")
    described = [name for name in con.table(TABLE).columns if name.startswith((GROUP, FEATURE, NUMBER))]
    warehouse.drop_columns(TABLE, [name for name in described if name not in types])
    warehouse.add_columns(TABLE, types)
    sql.execute(
        con,
        "warehouse/disagreements/view",
        per_reviewer=settings.scope.allows("per_reviewer"),
        patterns=settings.scope.allows("patterns"),
        behaviour=dict.fromkeys(TRACES, settings.scope.allows("traces")) | {"tone": scores_tone(settings)},
        groups=[*multipliers, *groups],
        features=features,
        categorical=[name for name in features if sql.fetch(con, "warehouse/disagreements/is_filled", column=name)],
    )


def forget(warehouse: Warehouse) -> None:
    """Called after every erasure, withdrawal and expiry, before the file is rewritten."""
    if warehouse.con.execute("from duckdb_tables() where table_name = ?", [TABLE]).fetchall():
        stored = warehouse.con.table("decisions_versions").columns
        consent = warehouse.settings.needs_consent and "consent" in stored
        sql.execute(
            warehouse.con,
            "warehouse/disagreements/forget",
            behaviour=BEHAVIOUR,
            stored=stored,
            consent=consent,
            reviewer_columns=warehouse.settings.reviewer_columns,
        )
