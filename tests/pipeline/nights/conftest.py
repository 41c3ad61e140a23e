import pytest

from support.nights import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
