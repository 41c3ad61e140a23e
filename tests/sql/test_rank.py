"""Which of the files that hold one key wins."""

from itertools import permutations

import pytest

from empath_audit.ingest.paths import natural_key
from empath_audit.ingest.staging.repeated import note_repeated


@pytest.mark.parametrize(
    "rising",
    [
        ["logs/archive/2026-03.csv", "logs/2026-03-v2.csv"],
        ["z/Jan.csv.gz", "m/jan-v2.xlsx", "a/jan-v2 (1).csv"],
        ["z/jan.csv", "a/jan-v2.csv", "a/jan-v10.csv"],
        ["logs/archive/2026-03.csv", "logs/2026-03-v2.csv", "logs/2026-04.csv"],
        ["a/2026-10.csv", "b/2026-1.csv"],
        ["01/part-1.csv", "02/part-0.csv", "03/part-0.csv"],
        ["a/jan.bak.csv", "a/jan.csv"],
        ["postgresql:s.t#1", "postgresql:s.t#2", "postgresql:s.t#10"],
    ],
)
def test_the_order_is_that_of_the_paths_whichever_was_loaded_first(run_sql, rising):
    """Each file shares a key with all those below it, and a file that holds none of these keys changes nothing."""
    run_sql("warehouse/views")
    con, shape = run_sql.con, {"kind": "decisions", "key": ["case_id"], "outcomes": [], "updated": False}
    for loaded in permutations(rising):
        con.execute("delete from loads; delete from decisions_versions")
        for load, source in enumerate([*loaded, "0/part-0-v2.csv"], 1):
            con.execute(
                "insert into loads (load_id, source, source_rank) values (?, ?, ?)", [load, source, natural_key(source)]
            )
            for case in rising[rising.index(source) :] if source in rising else ["other"]:
                con.execute(
                    "insert into decisions_versions (load_id, position, case_id) values (?, hash(?) % 9973, ?)",
                    [load, case, case],
                )
        repeats = note_repeated(con, "_repeated_decisions", "live_decisions", ["case_id"])
        run_sql("warehouse/window/current", shape=shape | {"repeats": repeats, "window": None})
        winners = dict(con.sql("select case_id, source from current_decisions join loads using (load_id)").fetchall())
        assert [winners[case] for case in rising] == rising
