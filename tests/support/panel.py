"""Several people and a model who label the same cases."""

import numpy as np
import polars as pl


def panel_log(n=200, people=3, *, judge=0.9, accuracy=0.9, classes=2, blank=0.0, seed=0):
    """A column for each person, `p0`, `p1`... Whoever errs picks another class at random."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=n)

    def labels(right):
        return (truth + (rng.random(n) > right) * rng.integers(1, classes, size=n)) % classes

    columns = {f"p{own}": np.where(rng.random(n) < blank, np.nan, labels(accuracy)) for own in range(people)}
    log = pl.DataFrame({"judge": labels(judge), **columns}).fill_nan(None).cast(pl.Int64)
    return log.with_columns(id=pl.int_range(n))


def people_of(log):
    return [name for name in log.columns if name.startswith("p")]


def panel_settings(log, classes=2, **top):
    kind = {} if "scale" in top else {"classes": [str(own) for own in range(classes)]}
    return {"system": "panel", **kind, "columns": {"case_id": "id", "model": "judge", "human": people_of(log)}} | top
