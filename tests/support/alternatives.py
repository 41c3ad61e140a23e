"""A lender whose model leans on `area`, which stands in for the group and predicts nothing."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
from scipy.special import expit

from empath_audit import sql
from empath_audit.analyses.alternatives.search import search_alternatives
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.features import Feature

SETTINGS = {
    "system": "lender",
    "classes": ["decline", "approve"],
    "positive": "approve",
    "favourable": "approve",
    "groups": ["group", "sex"],
    "factors": ["income"],
    "features": ["area", "product"],
    "columns": {
        "case_id": "id",
        "decided_at": "day",
        "score": {"name": "score", "at_least": 0.5},
        "outcome": "outcome",
    },
}
PRODUCTS = ("car", "home")
GROUPS = {"group": ("A", "B"), "sex": ("F", "M")}


def lender(seed=0, rows=8000, lean=0.5, gap=0.2, income_gap_by_sex=0.0):
    rng = np.random.default_rng(seed)
    in_b, female, home = rng.random(rows) < 0.3, rng.random(rows) < 0.5, rng.random(rows) < 0.4
    income = rng.normal(-gap * in_b - income_gap_by_sex * female).round(3)
    area = rng.normal(-1.2 * in_b + 3 * income_gap_by_sex * female).round(3)
    odds = 1.5 * income + 0.8 * home
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "day": [date(2026, 1, 1) + timedelta(int(own)) for own in rng.integers(90, size=rows)],
            "group": np.where(in_b, "B", "A"),
            "sex": np.where(female, "F", "M"),
            "income": income,
            "area": area,
            "product": np.where(home, "home", "car"),
            "best": expit(odds).round(5),
            "score": expit(odds + lean * area).round(5),
            "outcome": np.where(rng.random(rows) < expit(odds), "approve", "decline"),
        }
    )


def searched(log, given=None, design=None, **columns):
    """The search alone. `columns` are further ones of `judgements`, or take the place of the usual ones."""
    settings = Settings.model_validate(SETTINGS | (given or {}))

    def code(name, names):
        return pl.col(name).cast(pl.Enum(names)).to_physical().cast(pl.Int16)

    usual = {f"g{place}": code(name, names) for place, (name, names) in enumerate(GROUPS.items())}
    usual |= {"day": "day", "x0": "income", "f0": "area", "f1": code("product", PRODUCTS), "model_score": "score"}
    usual |= {"model": (pl.col("score") >= 0.5).cast(pl.Int8), "outcome": code("outcome", settings.classes)}
    coded = log.select(**usual | columns)
    attributes = tuple(Attribute(*own) for own in GROUPS.items())
    plain = Design(settings.classes, 1, 1, ("model",), True, {"model": Score(0, 1, True, 0.5)}, attributes)
    plain = replace(plain, limits=settings.limits_in_force, **(design or {}))
    features = [Feature(settings.features[0].name, "f0"), Feature("product", "f1", PRODUCTS)]
    with sql.scratch_connection() as (con, _):
        sql.store(con, "coded", coded)
        sql.execute(con, "warehouse/window/judgements", table="coded", present=coded.columns)
        return search_alternatives(con, settings, plain, [Feature("income", "x0")], features)
