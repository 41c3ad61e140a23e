import pytest

from empath_audit import audit
from empath_audit.errors import SettingsError


@pytest.mark.parametrize("path", ["ftp://host/logs?token=canary", "postgresql://host/canary", "s3://key:canary@bucket"])
def test_a_path_that_no_connector_takes_is_refused_unquoted(project, path):
    with pytest.raises(SettingsError, match="A path is local, or starts with s3://") as caught:
        audit(path, project.config)
    assert "canary" not in str(caught.value)
