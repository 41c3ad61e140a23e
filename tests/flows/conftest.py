"""One real Prefect server on loopback, for the tests that do not start their own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

TELEMETRY = ("DO_NOT_TRACK", "GX_ANALYTICS", "PREFECT_SERVER_ANALYTICS", "PREFECT_CLOUD_ENABLE", "PREFECT_TELEMETRY")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Shell:
    """Runs Python modules as a user would, with no Prefect setting but those given."""

    def __init__(self, **variables):
        kept = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_") or k.startswith(TELEMETRY)}
        self.environment = kept | {name: str(value) for name, value in variables.items()}

    def run(self, line, cwd):
        command = [sys.executable, "-m", *line.split()]
        return subprocess.run(command, cwd=cwd, env=self.environment, capture_output=True, text=True, timeout=400)

    @contextmanager
    def running(self, line, cwd, log):
        with log.open("w") as output:
            command = [sys.executable, "-m", *line.split()]
            process = subprocess.Popen(command, cwd=cwd, env=self.environment, stdout=output, stderr=output)
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()

    def ask(self, route, **body):
        """The server answers 503 while its SQLite file is locked, and expects to be asked again."""

        def answer():
            response = httpx.post(f"{self.environment['PREFECT_API_URL']}/{route}", json=body, timeout=60)
            return response.status_code != httpx.codes.SERVICE_UNAVAILABLE and response

        return self.wait_until(answer).raise_for_status().json()

    def task_runs(self, name):
        """The latest flow run of that name, and its tasks by name, once the server has recorded their ends."""
        [run] = self.ask("flow_runs/filter", flow_runs={"name": {"any_": [name]}}, sort="START_TIME_DESC", limit=1)

        def ended():
            tasks = self.ask("task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
            done = all(task["state_type"] in ("COMPLETED", "FAILED") for task in tasks)
            return done and {task["name"]: task for task in tasks}

        return run, self.wait_until(ended)

    def red_tasks(self, name):
        def red():
            return {title: task for title, task in self.task_runs(name)[1].items() if task["state_type"] == "FAILED"}

        return self.wait_until(red, 60)

    @staticmethod
    def wait_until(probe, seconds=400):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                if answer := probe():
                    return answer
            except httpx.TransportError:
                pass
            time.sleep(0.5)
        raise TimeoutError


@pytest.fixture
def bare():
    return Shell()


@pytest.fixture
def untouched(bare):
    """A shell in which only the product can switch telemetry off."""
    bare.environment = {name: value for name, value in bare.environment.items() if not name.startswith(TELEMETRY)}
    return bare


@pytest.fixture
def port():
    return free_port()


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    shell = Shell(PREFECT_HOME=home, PREFECT_API_URL=f"http://127.0.0.1:{port}/api")
    with shell.running(f"prefect server start --host 127.0.0.1 --port {port} --no-ui", home, home / "server.log"):
        shell.wait_until(lambda: shell.ask("flows/count") == 0)
        yield shell
