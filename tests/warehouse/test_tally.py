from collections import Counter, defaultdict

import numpy as np
import polars as pl
import pytest

from empath_audit import sql
from empath_audit.warehouse.counts.slicing import tally
from support.judgements import load, make_design, table


def as_multiset(profile_rows):
    """How many clusters have each set of (human, rows)."""
    cells, copies = defaultdict(Counter), {}
    for profile, clusters, human, n in profile_rows.select("profile", "clusters", "human", "n").rows():
        cells[profile][human] += n
        copies[profile] = clusters
    found = Counter()
    for profile, own in cells.items():
        found[frozenset(own.items())] += copies[profile]
    return found


def test_cells_and_cluster_profiles_come_from_the_same_source(tmp_path):
    design = make_design()
    with sql.connect(None, scratch=tmp_path) as con:
        load(con, design, table("human | reviewer | case_id\n1 | 1 | 1\n1 | 2 | 1\n0 | 2 | 2"))
        con.execute("create temp view approved as from judgements where human = 1")
        counted = tally(con, design, "approved", {"human": "human"}, ["case_id", "reviewer"])
    assert counted.cells.select("human", "n").rows() == [(1, 2)]
    assert as_multiset(counted.profiles["case_id"]) == {frozenset({(1, 2)}): 1}
    assert as_multiset(counted.profiles["reviewer"]) == {frozenset({(1, 1)}): 2}


@pytest.mark.parametrize("cluster", ["case_id", "reviewer"])
def test_profiles_equal_a_count_by_hand(tmp_path, cluster):
    rng = np.random.default_rng(0)
    ids = [None if id_ < 5 else int(id_) for id_ in rng.integers(60, size=200)]
    humans = rng.integers(2, size=200).tolist()
    by_cluster = defaultdict(Counter)
    for row, (id_, human) in enumerate(zip(ids, humans, strict=True)):
        by_cluster[f"row {row}" if id_ is None else id_][human] += 1
    design = make_design()
    with sql.connect(None, scratch=tmp_path) as con:
        load(con, design, pl.DataFrame({cluster: ids, "human": humans}))
        counted = tally(con, design, "judgements", {"human": "human"}, [cluster])
    assert as_multiset(counted.profiles[cluster]) == Counter(frozenset(own.items()) for own in by_cluster.values())
