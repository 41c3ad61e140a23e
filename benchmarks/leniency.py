"""How often the tests of leniency find a judge's bias by length, and how often they flag a fair judge.

    python benchmarks/leniency.py [--seeds 300] [--first 1000] [--only WORD]

Each log has 20,000 cases and five features. A test checks that the pipeline gives the same figures as this short cut.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.leniency import examined, passes, planted, ratings

LINE = partial(np.interp, xp=[0, 1], fp=[0.1275, 0.6825])
BIASED = {
    "false passes of 22% to 59%": partial(planted, length_bias=True),
    "the same, as a step at the median": partial(passes, bias=lambda rank: np.where(rank > 0.5, 0.59, 0.22)),
    "the same, and long answers are better": partial(passes, bias=LINE, better=0.4),
    "ratings, a quarter of a point": partial(ratings, bias=0.25),
    "ratings, 0.4 points": partial(ratings, bias=0.4),
}
FAIR = {
    "fair": passes,
    "fair, and long answers are better": partial(passes, better=0.5),
    "fair, 100 labels, long answers better": partial(passes, labels=100, better=0.5),
    "fair, ratings, long answers better": partial(ratings, better=2),
    "fair, merit that labels miss, weak": partial(passes, hidden_merit=True, better=0.15),
    "fair, merit that labels miss, strong": partial(passes, hidden_merit=True, better=0.5),
}
#: The others get a third as many seeds.
REQUIRED = ("false passes of 22% to 59%", "fair", "fair, and long answers are better")


def measure(make, labelled, seeds, *, biased):
    """The shares of logs with a warning and with a note instead: on length if it is biased, and else on any feature."""
    warned = noted = held = 0
    for seed in seeds:
        found = examined(make(seed, by_model=labelled == "by_model"), labelled)
        told = [own for name, (own, _) in found.items() if own.found and (name == "length" or not biased)]
        warned += any(not own.may_be_merit for own in told)
        noted += bool(told) and all(own.may_be_merit for own in told)
        if make is BIASED["false passes of 22% to 59%"]:
            rates, truth = found["length"][1][1], np.array([0.22, 0.405, 0.59])
            held += np.mean((rates.low <= truth) & (truth <= rates.high))
    return f"{warned / len(seeds):7.1%} {noted / len(seeds):7.1%}" + f"  intervals hold {held / len(seeds):.1%}" * bool(
        held
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=300)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    print(f"{'':<52}warning    note")
    for name, make in (BIASED | FAIR).items():
        seeds = range(options.first, options.first + (options.seeds if name in REQUIRED else options.seeds // 3))
        undeclared = [None] * (name in ("false passes of 22% to 59%", "fair"))
        for labelled in ("random", "by_model", *undeclared) if options.only in name else ():
            print(
                f"{name:<40} {labelled or 'not said':<10}",
                measure(make, labelled, seeds, biased=name in BIASED),
                flush=True,
            )


if __name__ == "__main__":
    main()
