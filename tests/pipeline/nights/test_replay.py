import pytest

from support.replay import replay


@pytest.mark.slow
def test_nights_end_with_the_figures_of_a_one_off_audit(project):
    """benchmarks/replay.py does this for a whole year."""
    assert replay(project, "2026-01-24", nights=12, per_day=12, longest_delay=10) == {"2026-01": True, "2026-02": True}
    assert project.latest("2026-01").name not in ("r1", "provisional")
