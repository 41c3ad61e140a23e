"""The time that matching takes on a million cases, and how many twins a fair process has.

python benchmarks/pairs_cost.py
"""

import resource
import time

import numpy as np
import polars as pl

from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.staging.parts import stage_once
from empath_audit.proposals.pairs.table import find_pairs
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from empath_audit.warehouse.promote import mount, record
from empath_audit.warehouse.store import temporary_warehouse

SETTINGS = {
    "system": "loans",
    "classes": ["decline", "approve"],
    "favourable": "approve",
    "columns": {"case_id": "id", "human": "human", "unit": "branch"},
    "groups": {"sex": "sex", "race": "race"},
    "strata": ["product"],
    "factors": ["credit", "debt", "income"],
}


def fair_log(n: int) -> pl.DataFrame:
    rng = np.random.default_rng(n)
    credit, debt, income = rng.normal(size=(3, n))

    def drawn(prefix: str, shares: list[float]) -> pl.Series:
        return prefix + pl.Series(rng.choice(len(shares), n, p=shares)).cast(pl.String)

    return pl.DataFrame(
        {
            "id": "case-" + pl.int_range(n, eager=True).cast(pl.String),
            "human": np.where(1 + credit - debt + income + rng.logistic(size=n) > 0, "approve", "decline"),
            "branch": drawn("branch ", [1 / 40] * 40),
            "sex": drawn("sex ", [0.6, 0.4]),
            "race": drawn("race ", [0.6, 0.2, 0.15, 0.05]),
            "product": drawn("product ", [0.5, 0.3, 0.2]),
            "credit": (680 + 50 * credit).round(),
            "debt": (0.3 + 0.05 * debt).round(2),
            "income": 50_000 + 10_000 * income,
        }
    )


def main() -> None:
    settings = validate(Settings, SETTINGS, "settings")
    for n in (10_000, 1_000_000):
        with temporary_warehouse(settings) as warehouse:
            [staged] = stage_once(settings, "decisions", warehouse.secret, warehouse.scratch, [], fair_log(n))
            load = record(warehouse, staged, fingerprints_of(settings).by_kind["decisions"])
            mount(warehouse, "decisions", {load: staged})
            wall, processor = time.perf_counter(), time.process_time()
            rows = find_pairs(warehouse, None, {"decisions": False}).rows
            wall, processor = time.perf_counter() - wall, time.process_time() - processor
        assert rows is not None
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{n:,} cases: {len(rows):,} pairs in {wall:.1f} s, {processor:.1f} s of processor; peak {peak:.2f} GB")


if __name__ == "__main__":
    main()
