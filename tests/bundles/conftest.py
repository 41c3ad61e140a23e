import pytest

from empath_audit.cli import main


@pytest.fixture
def empath(capsys):
    """Runs a command, and gives its exit status and all that it said."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return run
