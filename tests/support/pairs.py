"""A lending log with like cases that went different ways."""

import numpy as np

from support.logs import random_log

COLUMNS = {"unit": "branch", "override_reason": "reason", "outcome": None}
TOP = {
    "factors": ["credit", "debt"],
    "strata": ["product"],
    "groups": {"sex": {"name": "sex", "reference": "M"}},
    "scope": {"analyses": []},
}


def lending_log(n=600, seed=0, **options):
    """People mark women down."""
    rng = np.random.default_rng(seed + 1)
    credit, debt, woman = rng.normal(680, 50, n).round(), rng.uniform(0.1, 0.5, n).round(2), rng.random(n) < 0.45
    merit = (credit - 680) / 50 - 4 * (debt - 0.3)
    return random_log(n, seed, **({"days": 28} | options)).with_columns(
        credit=credit,
        debt=debt,
        sex=np.where(woman, "F", "M"),
        product=rng.choice(["car", "=HYPERLINK(1)"], n),
        branch=rng.choice(["North", "<b>South</b>"], n),
        reason=rng.choice(["", "@income"], n),
        score=(1 / (1 + np.exp(-merit))).round(3),
        model=np.where(merit > 0, "approve", "decline"),
        human=np.where(merit + rng.logistic(size=n) > 1.2 * woman, "approve", "decline"),
    )
