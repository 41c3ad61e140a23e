"""How often the findings on a log whose truth is known are wrong, beside Fairlearn's raw ratio.

python benchmarks/conclusions.py [--logs 100] [--first-seed 0] [--only WORDS] [--processes 2]
"""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from fairlearn.metrics import demographic_parity_ratio

sys.path.insert(0, str(Path(__file__).parent))

from worlds import WORLDS, Expected, World

import empath_audit
from empath_audit.analyses.thresholds.study import Study

ALLOWED = 0.05
_COLUMNS = {"case_id": "id", "decided_at": "day", "score": {"name": "score", "range": [0, 1]}}


@dataclass(frozen=True)
class Trial:
    without: list[str]  # what is wrong with the findings
    given: list[str]
    raw_ratio: float


def settings_of(world: World, given: bool) -> dict[str, Any]:
    extra = dict(world.always) | (dict(world.settings) if given else {})
    columns = {role: _COLUMNS.get(role, role) for role in ("case_id", *world.columns)} | extra.pop("columns", {})
    mapped = {role: column for role, column in columns.items() if column}
    return {"system": "world", "favourable": "1", "groups": ["group"], "columns": mapped} | extra


def faults(result: empath_audit.AuditResult, expected: Expected) -> Iterator[str]:
    for wanted in expected.must:
        if not any(map(wanted.matches, result.findings)):
            yield f"lacks { ({name: value for name, value in vars(wanted).items() if value}) }"
    for finding in result.findings:
        if any(barred.matches(finding) for barred in expected.must_not):
            yield f"says {finding.severity}, {finding.metric}: {finding.title}"
    # No world has a cut that is both needed and able to meet its constraint.
    if (study := result._done.content.results.detail(Study)) and study.recommended:
        yield "recommends a cut"
    if expected.ratio:
        lowest = result.metrics.filter(metric="impact_ratio")["value"].min()
        if not expected.ratio[0] <= lowest <= expected.ratio[1]:
            yield "gives an impact ratio far from the truth"


def trial(index: int, seed: int) -> Trial:
    logging.getLogger("empath_audit").setLevel(logging.ERROR)
    world = WORLDS[index]
    log = world.log(np.random.default_rng([index, seed]))
    without, given = (
        list(faults(empath_audit.audit(log, settings_of(world, is_given)), expected))
        for is_given, expected in ((False, world.without), (True, world.given))
    )
    decided = log.select(pl.coalesce(role for role in ("human", "model") if role in world.columns)).to_series()
    group = pl.when(pl.col("p_b") >= 0.5).then(pl.lit("B")).otherwise(pl.lit("A")) if "p_b" in log else "group"
    groups = log.select(group).to_series().to_numpy()
    return Trial(without, given, demographic_parity_ratio(decided, decided, sensitive_features=groups))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=[""], help="words of the worlds' names")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    seeds, worst = range(arguments.first_seed, arguments.first_seed + arguments.logs), 0
    print("| World | Wrong without its settings | Wrong with them | Fairlearn's ratio | Wrong by 0.8 on that |")
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        for index, world in enumerate(WORLDS):
            if not any(words in world.name for words in arguments.only):
                continue
            trials = list(pool.map(trial, [index] * len(seeds), seeds))
            wrong = [sum(bool(getattr(own, side)) for own in trials) for side in ("without", "given")]
            ratios = np.array([own.raw_ratio for own in trials])
            misled = ((ratios < 0.8) != world.unfair).sum()
            print(f"| {world.name} | {wrong[0]} | {wrong[1]} | {ratios.mean():.3f} | {misled} |", flush=True)
            for side in ("without", "given"):
                for fault, n in Counter(fault for own in trials for fault in getattr(own, side)).items():
                    print(f"    {side}, {n}: {fault}", file=sys.stderr)
            worst = max(worst, *wrong)
    return int(worst > ALLOWED * len(seeds))


if __name__ == "__main__":
    sys.exit(main())
