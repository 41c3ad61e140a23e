"""Objects in a bucket on a moto server."""

import gzip
import logging
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors import s3
from empath_audit.ingest.connectors.registry import download, find_parts
from empath_audit.pipeline.plan import plan_backfill
from empath_audit.settings.load import load_settings
from empath_audit.storage import csv_bytes
from support.lakes import DeltaLake, IcebergLake
from support.logs import random_log
from support.servers import free_port, holds_secret, proxy_to, tls_endpoint

LOG = random_log(120, days=31)
END = "2026-01-31"


@pytest.mark.slow
def test_only_new_or_changed_objects_are_downloaded(storage, bucket, project, caplog):
    caplog.set_level(logging.INFO)
    decisions = {
        "path": f"{bucket}/logs/*",
        "tables": {"people": f"{bucket}/people.csv"},
        "query": "from log join people using (id)",
    }
    project.configure(sources={"decisions": decisions, "outcomes": f"{bucket}/outcomes"})
    rows = LOG.drop("sex", "outcome")
    storage.put(f"{bucket}/people.csv", LOG.select("id", "sex"))
    storage.put(f"{bucket}/logs/day 2.csv", rows[:60].with_columns(score=pl.col("score").reverse()))
    storage.put(f"{bucket}/logs/day 10.csv.gz", unchanged := gzip.compress(rows[60:].write_csv().encode()))
    project.load()
    storage.put(f"{bucket}/logs/day 2.csv", rows[:60])  # of the same size
    storage.put(f"{bucket}/logs/day 10.csv.gz", unchanged)
    storage.put(f"{bucket}/outcomes/2026/all.csv", LOG.select("id", "outcome"))
    storage.taken()
    plan = plan_backfill(load_settings(project.config), date(2026, 1, 1), date(2026, 1, 31))
    assert f"  {bucket}/outcomes/2026/all.csv (outcomes)" in plan and storage.taken() == []
    loads = project.load(None).loads
    assert [load.source for load in loads] == [f"{bucket}/logs/day 2.csv", f"{bucket}/outcomes/2026/all.csv"]
    assert project.counts(LOG)
    storage.taken()
    assert (project.night(END).loads, storage.taken()) == ((), [])
    assert csv_bytes(audit(None, project.config).metrics) == project.metrics("2026-01") == project.one_off(LOG)
    assert not holds_secret(project.folder, caplog.text)


def test_paths_mean_what_they_mean_on_a_disk(storage, bucket):
    for key in (
        "a/1.csv",
        "a/.2.csv",
        "a/~$1.csv",
        "a/.c/7.csv",
        "a/_SUCCESS",
        "a/b/3.csv",
        "a/b/4.parquet",
        "ab/5.csv",
        "6.csv",
    ):
        storage.put(f"{bucket}/{key}", b"")

    def found(pattern):
        return sorted(item.label.removeprefix(f"{bucket}/") for item in find_parts([bucket + pattern], Path()))

    assert found("/a/*.csv") == found("/a/1.csv") == ["a/1.csv"]
    assert found("/a") == found("/a/") == ["a/1.csv", "a/b/3.csv", "a/b/4.parquet"]
    assert found("/a/**/*.csv") == ["a/1.csv", "a/b/3.csv"]
    assert found("/a*/?.csv") == ["a/1.csv", "ab/5.csv"]
    assert len(found("")) == 5 and found("/none/*.csv") == []


def test_transient_faults_are_retried_and_permanent_ones_are_not(storage, bucket, project, monkeypatch):
    path = f"{bucket}/logs/*.csv"
    with pytest.raises(DataError, match="no such bucket"):
        audit(path, project.config)
    storage.put(f"{bucket}/logs/1.txt", LOG)
    with pytest.raises(SettingsError, match="No file matches s3://"):
        audit(path, project.config)
    storage.faults += [(503, "SlowDown"), (502, "BadGateway")]
    assert len(find_parts([f"{bucket}/logs/*"], Path())) == 1
    for fault, cause, left in [
        ((403, "AccessDenied"), "access is denied", 2),
        ((403, "SignatureDoesNotMatch"), "refused the credentials", 2),
        ((500, "InternalError"), "is failing, at each of 3 attempts", 0),
    ]:
        storage.faults[:] = [fault] * 3
        with pytest.raises(DataError, match=cause) as caught:
            audit(path, project.config)
        assert len(storage.faults) == left and not holds_secret(str(caught.value))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(DataError, match="does not answer"):
        audit(path, project.config)


def test_the_proxy_variables(storage, bucket, monkeypatch):
    storage.put(f"{bucket}/1.csv", LOG)
    with proxy_to(storage.environment["AWS_ENDPOINT_URL"]) as (url, asked):
        for variables, used in [
            ({"HTTP_PROXY": url}, True),
            ({"all_proxy": url.removeprefix("http://"), "NO_PROXY": "example.test"}, True),
            ({"HTTPS_PROXY": url}, False),
            ({"http_proxy": url, "NO_PROXY": "example.test, 127.0.0.1"}, False),
        ]:
            with monkeypatch.context() as patch:
                for name, value in variables.items():
                    patch.setenv(name, value)
                asked.clear()
                assert len(find_parts([bucket], Path())) == 1 and bool(asked) == used
        for wrong, cause in [
            (url.replace("auditor", "other"), "proxy refused"),
            (url.replace("http", "socks5"), "HTTP_PROXY is not"),
        ]:
            monkeypatch.setenv("HTTP_PROXY", wrong)
            with pytest.raises((DataError, SettingsError), match=cause) as caught:
                find_parts([bucket], Path())
            assert not holds_secret(str(caught.value))


def test_files_and_tables_through_a_proxy_and_under_a_private_certificate(storage, bucket, tmp_path, monkeypatch):
    storage.put(f"{bucket}/1.csv", LOG)
    for make in (DeltaLake, IcebergLake):
        make(tmp_path / make.scheme, LOG).upload(storage, f"{bucket}/{make.scheme}")
    with tls_endpoint(storage, tmp_path) as (endpoint, certificate), proxy_to(endpoint) as (url, asked):
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(DataError, match="certificate is not trusted"):
            find_parts([bucket], Path())
        monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "absent.pem"))
        with pytest.raises(SettingsError, match="AWS_CA_BUNDLE: there is no file"):
            find_parts([bucket], Path())
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        monkeypatch.setenv("HTTPS_PROXY", url.replace("auditor", "other"))
        with pytest.raises(DataError, match="proxy refused"):
            find_parts([bucket], Path())
        monkeypatch.setenv("HTTPS_PROXY", url)
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{free_port()}")  # only the proxy can get through
        assert len({download(part) for part in find_parts([bucket], Path())}) > 1 and set(asked) == {"CONNECT"}
        assert [part.label.partition(":")[0] for part in find_parts([bucket], Path())] == ["delta", "iceberg", "s3"]


@pytest.mark.parametrize(("given", "disabled"), [(None, "true"), ("", "true"), ("1", "true"), ("false", "false")])
def test_instance_metadata_is_off_unless_asked_for(given, disabled):
    environment = {} if given is None else {"AWS_EC2_METADATA_DISABLED": given}
    s3.keep_off_instance_metadata(environment)
    assert environment == {"AWS_EC2_METADATA_DISABLED": disabled}
