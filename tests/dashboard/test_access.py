"""Who gets in, and what is served."""

import re
import socket
import subprocess
import sys
from unittest.mock import MagicMock, patch

from empath_audit.cli import main
from empath_audit.governance.deletion import open_warehouse
from empath_audit.settings.load import load_settings
from support.dashboard import TOKEN, Visitor, serving, verdicts
from support.nights import Project

PAGES = ["/", "/figures", "/revisions", "/proposals", "/review"]
REPORT = "/published/2026-01/r1/report.html"


def test_every_request_without_the_token_is_refused(visitor):
    for path in [*PAGES, REPORT, "/review/09e1", "/proposals/trust", "/nowhere", "/?token=wrong", "/?token=é"]:
        for method in ("GET", "HEAD", "POST"):
            response = visitor.request(method, path)
            assert response.status_code == 403
            assert "loans" not in response.text


def test_a_foreign_host_header_is_refused_even_with_the_token(visitor):
    for host in ("elsewhere.example", "localhost.elsewhere.example", "[", ""):
        assert visitor.get(f"/?token={TOKEN}", headers={"Host": host}).status_code == 400
    assert visitor.get(f"/?token={TOKEN}", headers={"Host": "localhost:1"}, follow_redirects=False).status_code == 303


def test_a_form_needs_its_csrf_token_and_a_sane_size(visitor, settings):
    visitor.enter("Ada")
    visitor.get("/review/09e1")
    form = {"name": "Ada", "verdict": "0"}
    assert visitor.post("/review/09e1", data=form).status_code == 403
    assert visitor.post("/review/09e1", data=form | {"csrf": TOKEN}).status_code == 403
    assert visitor.send_form("/review/09e1", **form, padding="x" * 20_000).status_code == 413
    assert visitor.send_form("/review/09e1", name="Ada", verdict="7").status_code == 400
    assert "Give your name" in visitor.send_form("/review/09e1", name=" ", verdict="0").text
    assert verdicts(settings) == []


def test_only_published_files_are_served(visitor, project):
    visitor.enter()
    folder = project.output / "2026-01" / "r1"
    (folder / "link.yaml").symlink_to(project.config)
    assert visitor.get(REPORT).content == (folder / "report.html").read_bytes()
    for path in (
        "2026-01/r1/link.yaml",
        "%2e%2e/logs/log.csv",
        "2026-01/r1/..%2f..%2f..%2faudit.yaml",
        "2026-01/r1/%00",
    ):
        assert visitor.get(f"/published/{path}").status_code == 404


def test_it_works_while_a_run_holds_the_warehouse(visitor, settings):
    visitor.enter("Ada")
    with open_warehouse(settings):
        assert [visitor.get(path).status_code for path in [*PAGES, "/review/09e1"]] == [200] * 6
        visitor.send_form("/review/09e1", name="Ada", verdict="1")
    assert verdicts(settings) == [("case-000000", "approve", 1, "Ada")]


def test_before_the_first_run_each_page_says_what_to_do(tmp_path):
    with serving(load_settings(Project(tmp_path).config)) as address, Visitor(address) as visitor:
        visitor.enter("Ada")
        for path in PAGES:
            assert "<code>empath run</code>" in visitor.get(path).raise_for_status().text
    assert [path.name for path in tmp_path.iterdir()] == ["audit.yaml"]


def test_the_command_prints_its_address_and_logs_nothing_else(project, settings):
    command = [sys.executable, "-m", "empath_audit", "dashboard", "-c", project.config, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            address, token = re.search(
                r"(http://127\.0\.0\.1:\d+)/\?token=(\S{40,})", process.stdout.readline()
            ).groups()
            with Visitor(address) as visitor:
                visitor.get("/", params={"token": token}, follow_redirects=False)
                assert "Cases waiting: 4" in visitor.get("/review").text
                (project.folder / ".empath" / "snapshot" / "findings.json").write_text("case-000001")
                assert visitor.get("/").status_code == 500
        finally:
            process.terminate()
        logged = process.stdout.read()
    assert "could not be made" in logged
    assert not re.search(f"{re.escape(token)}|case-0|Traceback", logged)


def test_an_address_that_others_can_reach_is_warned_of(project, capsys):
    listener = MagicMock()
    listener.__enter__().getsockname.return_value = ("192.0.2.7", 8642)
    with patch("socket.create_server", return_value=listener), patch("empath_audit.dashboard.app.server"):
        assert main(["dashboard", "-c", str(project.config), "--host", "192.0.2.7"]) == 0
    assert "travel unencrypted" in capsys.readouterr().err


def test_a_port_in_use_is_explained(project, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["dashboard", "-c", str(project.config), "--port", str(taken.getsockname()[1])]) == 2
    assert "Give another --port" in capsys.readouterr().err
