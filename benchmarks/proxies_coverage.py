"""How often the intervals of groups known by probability hold the truth, and what they cost.

python benchmarks/proxies_coverage.py [--replicates 2000]
python benchmarks/proxies_coverage.py --rows 10000000

Each figure is for the group whose interval holds least often. A star marks an estimator whose assumption holds, and
which must reach 93%. The span and the bounds are for all groups at once.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from empath_audit import audit
from support.logs import settings
from support.proxies import NAMES, SIX, World, coverage, proxy_settings, race

TARGET = 0.93
SHAPES = {
    "two groups": {},
    "six groups": {"shares": SIX},
    "1,000 rows": {"rows": 1_000},
    "25 reviewers": {"reviewers": 25},
    "3 rows a case, 25 reviewers": {"reviewers": 25, "per_case": 3},
    "weights": {"sampled": True},
    "six groups, reviewers, weights": {"shares": SIX, "reviewers": 25, "sampled": True, "rows": 6_000},
}
OPPOSED = World(by_group=0.25, by_area=-0.4, sharpness=1.2)
#: A name, a world, whether the linear estimator is by area, and the estimators whose assumption holds.
GRID = [
    ("no gap", World(), False, ("weighted", "linear")),
    ("no gap, six groups", World(SIX), False, ("weighted", "linear")),
    ("no gap, rare events", World(base=0.02, rows=2_000), False, ("weighted", "linear")),
    *(
        (f"name and area, {name}", World(by_probability=0.2, **own), False, ("weighted",))
        for name, own in SHAPES.items()
    ),
    *((f"group, {name}", World(by_group=0.2, **own), False, ("linear",)) for name, own in SHAPES.items()),
    ("group and area, by area", World(by_group=0.15, by_area=0.4), True, ("linear",)),
    ("group and area, by area, six groups", World(SIX, by_group=0.15, by_area=0.4), True, ("linear",)),
    ("group and area, not by area", World(by_group=0.15, by_area=0.4, sharpness=1.2), False, ()),
    ("group and area opposed, not by area", OPPOSED, False, ()),
    (
        "group and area opposed, by area",
        OPPOSED,
        True,
        ("linear",),
    ),
    ("group and name opposed", World(by_group=0.3, by_probability=-0.3, sharpness=1.2), False, ()),
    ("group, overconfident probabilities", World(by_group=0.2, overconfidence=2, sharpness=1.2), False, ()),
]


def measure_coverage(replicates: int) -> bool:
    print(f"{'What the decision follows':48}weighted: rate, ratio, difference | linear: the same | span | bounds")
    reached = True
    for seed, (name, world, by_area, right) in enumerate(GRID):
        found = coverage(world, replicates, seed, by_area=by_area)
        due = [key for key in found if key.startswith(right)] if right else []
        reached &= all(found[key] >= TARGET for key in due)
        print(
            f"{name:48}" + "".join(f"{own:7.1%}{'*' if key in due else ' '}" for key, own in found.items()), flush=True
        )
    return reached


def measure_cost(rows: int) -> None:
    """Against the same log with each row's group in a column."""
    rng, world, part = np.random.default_rng(0), World(SIX, by_group=0.2), min(rows, 500_000)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.parquet")
        sample = world.draw(rng, part)
        rows_of = sample.log().drop("id", "reviewer", "w").with_columns(race=np.array(NAMES)[sample.group])
        pl.concat([rows_of.lazy()] * (rows // part)).sink_parquet(log)
        plain = settings({"model": None}, groups=["race"])
        audit(rows_of.head(1_000), plain)  # the first audit of a process pays for the imports
        for name, given in {
            "known by row": plain,
            "two probabilities": proxy_settings(race(2)),
            "six probabilities": proxy_settings(race(6)),
            "six probabilities, by area": proxy_settings(race(6, area="area")),
        }.items():
            start, processor = time.perf_counter(), time.process_time()
            audit(log, given)
            print(
                f"{name:30}{time.perf_counter() - start:6.1f} s, {time.process_time() - processor:6.1f} s of processor"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replicates", type=int, default=2_000)
    parser.add_argument("--rows", type=int, help="Time audits of this many rows instead")
    arguments = parser.parse_args()
    if arguments.rows:
        measure_cost(arguments.rows)
    else:
        sys.exit(not measure_coverage(arguments.replicates))
