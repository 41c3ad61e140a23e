import pytest

from empath_audit.cli import main
from empath_audit.monitoring.register.listing import read_register
from empath_audit.settings.load import load_settings
from support.register import AsOf, six_months


@pytest.fixture(scope="session")
def half_year(tmp_path_factory):
    return six_months(tmp_path_factory.mktemp("register"))


@pytest.fixture
def project(half_year, tmp_path):
    return half_year.copy(tmp_path / "project")


@pytest.fixture
def settings(project):
    return load_settings(project.config)


@pytest.fixture
def as_of(project):
    return AsOf(project)


@pytest.fixture(scope="session")
def gap(half_year):
    """The id of the finding that people refuse women more often."""
    items = read_register(load_settings(half_year.config)).items
    [key] = [own.id for own in items if own.title == "People chose “approve” less often for sex “F”"]
    return key


@pytest.fixture
def empath(project, capsys):
    def run(*arguments, status=0):
        capsys.readouterr()
        assert main([*map(str, arguments), "-c", str(project.config)]) == status
        return "".join(capsys.readouterr())

    return run
