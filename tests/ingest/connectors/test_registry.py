import pytest

from empath_audit import audit
from empath_audit.errors import SettingsError


@pytest.mark.parametrize("path", ["ftp://host/logs?token=canary", "postgresql://host/canary", "s3://key:canary@bucket"])
def test_a_path_that_no_connector_takes_is_refused_unquoted(project, path):
    with pytest.raises(SettingsError, match="A path is local, or starts with s3://") as caught:
        audit(path, project.config)
    assert "canary" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "key"),
    [({"path": "gs://b/x.csv"}, "path"), ({"tables": {"t": "gs://b/x.csv"}, "query": "from log"}, "tables.t")],
)
def test_an_unknown_scheme_is_named_with_its_key(project, source, key):
    project.configure(sources={"decisions": source})
    for run in (lambda: audit(None, project.config), lambda: project.night("2026-01-31")):
        with pytest.raises(SettingsError, match=f"^sources.decisions.{key}: gs://... cannot be read"):
            run()
