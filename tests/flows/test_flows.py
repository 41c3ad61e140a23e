"""The flows, in processes of their own, on real Prefect and Dask."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from support.logs import random_log
from support.nights import Project, in_month

LOG = random_log(300)


@pytest.fixture
def refused(bare, untouched, tmp_path):
    """Cuts `bare` off from the network. Returns the file that lists what it tried to reach."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("blocking the network takes Linux and a C compiler (on Debian: apt-get install gcc)")
    guard, record = tmp_path / "offline.so", tmp_path / "refused"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", guard, Path(__file__).with_name("offline.c"), "-ldl"], check=True)
    bare.environment = {name: value for name, value in bare.environment.items() if "proxy" not in name.lower()}
    bare.environment |= {"LD_PRELOAD": str(guard), "REFUSED_HOSTS": str(record)}
    return record


@pytest.mark.parametrize(
    "call", ["socket().connect(to)", "socket(type=SOCK_DGRAM).sendto(b'', to)", "getaddrinfo(*to)"]
)
def test_the_guard_refuses_and_records(bare, refused, call):
    """It lets only 127.0.0.1 through, so another loopback address can stand for the world."""
    program = f"from socket import *; to = ('127.0.0.2', 9); {call}"
    assert subprocess.run([sys.executable, "-c", program], env=bare.environment, capture_output=True).returncode == 1
    assert refused.read_text() == "127.0.0.2\n"


def test_demo_runs_on_the_embedded_server_without_noise_or_network(bare, refused, tmp_path):
    done = bare.run("empath_audit demo", tmp_path)
    assert done.returncode == 0, done.stderr
    said = [line for line in done.stderr.splitlines() if not line.endswith("...")]
    assert len(said) == 1 and said[0].startswith("empath: warning: Outcomes set aside"), done.stderr
    assert "North" in done.stdout
    assert Path(re.search(r"Report: (.*)", done.stdout)[1]).is_file()
    assert (tmp_path / "empath-demo/published/index.html").is_file()
    assert (tmp_path / "empath-demo/.empath/prefect/prefect.db").is_file()
    done = bare.run("empath_audit export --period 2026-Q1 --format aia --out filing", tmp_path / "empath-demo")
    assert done.returncode == 0, done.stderr
    assert not refused.exists(), refused.read_text()


def test_blocked_file_fails_the_run_after_publishing_and_prefect_holds_no_row(served, tmp_path):
    project = Project(tmp_path, system="Blocked system", base_url="https://audit.example.org/loans/")
    unfair = pl.when(pl.col("sex") == "F").then(pl.lit("decline")).otherwise("model")
    project.put("good.csv", in_month(LOG, "2026-01").with_columns(model=unfair))
    project.put("bad.csv", in_month(LOG, "2026-02").with_columns(human=pl.lit("staff-0")))
    done = served.run("empath_audit run --date 2026-01-31", tmp_path)
    assert (done.returncode, "Published 2026-01/r1." in done.stdout) == (1, True), done.stderr
    assert "logs/bad.csv is blocked" in done.stderr and "Traceback" not in done.stderr
    assert "staff-0" in done.stderr
    artifacts = {artifact["key"]: artifact["data"] for artifact in served.ask("artifacts/filter")}
    assert "blocked" in artifacts["blocked-system-gate"] and "95% interval" in artifacts["blocked-system-findings"]
    assert "(https://audit.example.org/loans/2026-01/r1/report.html)" in artifacts["blocked-system-report"]

    [(name, red)] = served.red_tasks("Blocked system 2026-01-31").items()
    assert name == "validate logs/bad.csv" and "not a declared class in “human”" in red["state"]["message"]
    steps = {f"{step} logs/good.csv" for step in ("fetch", "validate", "load")}
    steps |= {"count 2026-01", "build 2026-01", "publish 2026-01", "alert 2026-01-31", "propose 2026-01-31"}
    assert served.wait_until(lambda: steps <= served.task_runs("Blocked system 2026-01-31")[1].keys(), 60)
    run, _ = served.task_runs("Blocked system 2026-01-31")
    logged = [line["message"] for line in served.ask("logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})]
    assert f"logs/good.csv: loaded, {in_month(LOG, '2026-01').height} rows read, 0 quarantined." in logged

    def emitted():
        ours = {"event": {"prefix": ["empath."]}, "resource": {"id": ["empath.system.blocked-system"]}}
        events = {event["event"]: event["payload"] for event in served.ask("events/filter", filter=ours)["events"]}
        return len(events) > 1 and events

    events = served.wait_until(emitted, 60)
    assert events["empath.source.blocked"]["source"] == "logs/bad.csv"
    assert events["empath.breach.opened"]["link"].startswith("https://audit.example.org/loans/2026-01/")

    for number, rows in enumerate(random_log(90, start="2026-02-01", days=1, first_id=1000).iter_slices(3)):
        project.put(f"small-{number}.csv", rows.with_columns(human=pl.lit("staff-0")) if number == 20 else rows)
    assert served.run("empath_audit run --date 2026-02-01", tmp_path).returncode == 1
    night = "Blocked system 2026-02-01"
    steps = {f"{step} logs/small-0.csv and 29 more" for step in ("fetch", "validate")}
    steps |= {"load logs/small-0.csv and 19 more", "load logs/small-21.csv and 8 more", "validate logs/bad.csv"}
    assert served.wait_until(lambda: steps <= served.task_runs(night)[1].keys(), 60)
    assert served.wait_until(lambda: len(served.red_tasks(night)) == 2, 60)
    assert set(served.red_tasks(night)) == {"validate logs/bad.csv", "validate logs/small-20.csv"}

    stored = b"".join(path.read_bytes() for path in Path(served.environment["PREFECT_HOME"]).glob("prefect.db*"))
    assert b"logs/bad.csv is blocked" in stored
    assert b"staff-0" not in stored and b"case-0" not in stored


def test_server_that_does_not_answer_gets_a_message(bare, tmp_path, port):
    Project(tmp_path).put("log.csv", LOG)
    bare.environment |= {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", "PREFECT_HOME": str(tmp_path / "home")}
    done = bare.run("empath_audit run", tmp_path)
    assert (done.returncode, "PREFECT_API_URL" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_worker_runs_the_deployment_for_the_day_before_its_scheduled_time(served, tmp_path):
    project = Project(tmp_path, timezone="Asia/Tokyo")
    project.put("log.csv", LOG)
    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", tmp_path)
    worker = "prefect worker start --pool audit --type process --install-policy never"
    with served.running(worker, tmp_path, tmp_path / "worker.log"):
        served.wait_until(lambda: served.ask("work_pools/filter"))
        assert served.run("prefect --no-prompt deploy --all", tmp_path).returncode == 0
        deployments = {deployment["name"]: deployment for deployment in served.ask("deployments/filter")}
        assert {name: len(own["schedules"]) for name, own in deployments.items()} == {"nightly": 1, "backfill": 0}
        # It is already 1 February in Tokyo, so January has ended.
        state = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2026-01-31T19:00:00Z"}}
        run = served.ask(f"deployments/{deployments['nightly']['id']}/create_flow_run", state=state)

        def ended():
            [now] = served.ask("flow_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
            return now["state_type"] in ("COMPLETED", "FAILED", "CRASHED") and now["state_type"]

        assert served.wait_until(ended) == "COMPLETED", (tmp_path / "worker.log").read_text()
    assert [path.relative_to(project.output).as_posix() for path in project.output.glob("*/*/")] == ["2026-01/r1"]


def test_backfill_on_a_dask_cluster_writes_the_same_bytes_as_a_local_one(served, tmp_path, port):
    address, projects = f"tcp://127.0.0.1:{port}", {}
    for name, top in {"local": {}, "spread": {"dask": address}}.items():
        projects[name] = Project(tmp_path / name, exports=["aia"], **top)
        for number in range(4):
            projects[name].put(f"{number}.csv", LOG[number * 70 : number * 70 + 90])
    projects["local"].backfill("2026-01-01", "2026-02-28")
    shutil.copytree(tmp_path / "local/.empath/keys", tmp_path / "spread/.empath/keys")
    loopback = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    scheduler = f"distributed.cli.dask_scheduler --port {port} {loopback}"
    worker = f"distributed.cli.dask_worker {address} --nthreads 1 --no-nanny {loopback}"
    logs = [tmp_path / "first.log", tmp_path / "second.log"]
    with (
        served.running(scheduler, tmp_path, tmp_path / "scheduler.log"),
        served.running(worker, tmp_path, logs[0]),
        served.running(worker, tmp_path, logs[1]),
    ):
        served.wait_until(lambda: all("Registered to" in log.read_text() for log in logs))
        done = served.run("empath_audit backfill --from 2026-01-01 --to 2026-02-28", tmp_path / "spread")
    assert done.returncode == 0, done.stderr
    assert all(line.endswith("...") for line in done.stderr.splitlines()), done.stderr
    assert all("validate logs/" in log.read_text() for log in logs)
    assert any("build 2026-01" in log.read_text() for log in logs)
    assert projects["spread"].files() == projects["local"].files()


def test_serve_starts_a_server_and_publishes_on_schedule(bare, tmp_path):
    project = Project(tmp_path, schedule="* * * * *")
    project.put("log.csv", in_month(LOG, "2026-01"))
    with bare.running("empath_audit serve", tmp_path, tmp_path / "serve.log") as serve:
        bare.wait_until(lambda: (project.output / "index.html").exists() or serve.poll() is not None)
    assert (project.output / "2026-01/r1/report.html").exists(), (tmp_path / "serve.log").read_text()
    assert serve.returncode == 0
