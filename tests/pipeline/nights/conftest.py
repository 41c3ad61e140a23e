import pytest

from empath_audit.reports import sections
from support.nights import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its reports leave the charts out: they are most of a small run's cost, and have tests of their own."""
    monkeypatch.setattr(sections, "ANALYSES", ())
    return Project(tmp_path)
