import logging
import traceback
import uuid

import pytest

from empath_audit import audit
from empath_audit.errors import EmpathError
from empath_audit.ingest.connectors import retries
from support.loading import LoadingProject
from support.servers import holds_secret, postgres_server, storage_server


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retries, "WAITS", (0.01, 0.02))


@pytest.fixture(scope="session")
def _postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def database(_postgres, monkeypatch):
    _postgres.reset()
    _postgres.execute(
        "create table log (n bigint, id text, decided timestamp, reviewer text, human text, model text, "
        "score numeric, outcome text, sex text, age integer)"
    )
    monkeypatch.setenv("DATABASE_URL", _postgres.url())
    return _postgres


@pytest.fixture(scope="session")
def _storage():
    with storage_server() as server:
        yield server


@pytest.fixture
def storage(_storage, monkeypatch):
    _storage.point_here(monkeypatch)
    _storage.faults.clear()
    _storage.taken()
    return _storage


@pytest.fixture
def bucket():
    return f"s3://b{uuid.uuid4().hex}"


@pytest.fixture
def project(tmp_path):
    return LoadingProject(tmp_path, sources={"decisions": {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"}})


@pytest.fixture
def refusal(project, caplog, monkeypatch):
    """The message of a run that fails at once. `address` goes in the environment."""
    caplog.set_level(logging.INFO)

    def refusal(address=None, **source):
        if address:
            monkeypatch.setenv("DATABASE_URL", address)
        project.configure(sources={"decisions": {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"} | source})
        with pytest.raises(EmpathError) as caught:
            audit(None, project.config)
        assert "Trying again" not in caplog.text
        assert not holds_secret("".join(traceback.format_exception(caught.value)), caplog.text)
        return str(caught.value)

    return refusal
