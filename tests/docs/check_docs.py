"""Runs the docs as they are written. `make docs-check` does; the file's name keeps it out of `make test`.

Each page gets a scratch folder (see scenes.py), where its blocks run in order. Each shell command runs by itself, so
`cd` and `export` do not carry over. A YAML block that starts with `# NAME.yaml` is saved under that name.
What a walk-through sets in a block quote must be the words of a finding.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

import httpx
import pytest
import yaml

from docs.pictures import PICTURES
from empath_audit.cli import main
from empath_audit.reports.exports.catalogue import AllDeclarations, load_declarations
from empath_audit.settings.load import load_settings
from tests.docs.pages import (
    FRONT_PAGE,
    PAGES,
    ROOT,
    WALK_THROUGHS,
    anchors,
    blocks,
    linked_files,
    quotations,
    quoted,
    relative_links,
)
from tests.docs.scenes import SCENES, demo
from tests.flows.conftest import Shell, served  # noqa: F401

SHELL, DATA = ("sh", "bash", "shell", "console"), ("text", "json", "csv")
SECONDS = 400

#: Every other command is run. Of these, the targets, extras, scripts and flags are still checked.
NOT_RUN = {
    r"python3 -m venv |\. \.venv/bin/activate|pip install ": "an install, which `make wheel-check` tries",
    r"make ": "CI runs the targets itself, and the demo in `make wheel-check`",
    r"(python3? )?benchmarks/\w+\.py": "a benchmark takes minutes",
}


def _scheduled(prefect, output):
    return any(each["schedules"] and each["name"] == "loan-approvals" for each in prefect.ask("deployments/filter"))


def _answering(prefect, output):
    address = re.search(r"http://127\.0\.0\.1:\S+", output)
    return address and httpx.get(address[0], follow_redirects=True, trust_env=False).raise_for_status()


def _done_with_its_queue(prefect, output):
    runs = prefect.ask("flow_runs/filter", deployments={"name": {"any_": ["backfill"]}})
    states = {run["state_type"] for run in runs}
    assert not states & {"FAILED", "CRASHED"}, output
    return states == {"COMPLETED"}


#: Commands that run until they are stopped, and how each is seen to work.
SERVERS = {"empath serve": _scheduled, "empath dashboard": _answering, "prefect worker start": _done_with_its_queue}


@pytest.fixture(scope="session")
def prefect(served):  # noqa: F811
    """Points this process and its children at one server. Prefect must not have been imported yet."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - served.environment.keys():
            patch.delenv(name)
        for name, value in served.environment.items():
            patch.setenv(name, value)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield served


@pytest.fixture(scope="session")
def demo_run(prefect, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), f"{page}: {link} is no file"
        assert not anchor or anchor in anchors(target), f"{page}: {link} is no heading"


def test_the_readme_leads_to_every_page():
    assert {FRONT_PAGE, *WALK_THROUGHS} <= linked_files("README.md")
    assert set(PAGES) - linked_files(FRONT_PAGE) == {"README.md", FRONT_PAGE}


def test_every_picture_is_shown_and_can_be_renewed():
    shown = {(page, file) for page in PAGES for file in linked_files(page) if file.endswith(".png")}
    assert shown == {(page, f"docs/images/{name}") for page, own in PICTURES.items() for name in own}
    assert {file for _, file in shown} == {path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.png")}


@pytest.mark.parametrize("page", PAGES)
def test_commands_named_in_sentences_exist(page, capsys):
    for command in quoted(page):
        if command.startswith("empath "):
            with pytest.raises(SystemExit) as ended:
                main([command.split()[1], "--help"])
            assert ended.value.code == 0, f"{page}: `{command}` is no command"
            assert _flags(command) <= _flags(capsys.readouterr().out), f"{page}: `{command}` has an unknown flag"
        elif _is_not_run(command):
            _check_names(command)


@pytest.mark.parametrize("page", PAGES)
def test_yaml_is_accepted(page, tmp_path):
    """A fragment is laid over the least settings that it could belong to."""
    path = tmp_path / "block.yaml"
    for block in blocks(page):
        if block.language != "yaml":
            continue
        given = yaml.safe_load(block.text)
        if given.keys() <= AllDeclarations.model_fields.keys():
            path.write_text(block.text, encoding="utf-8")
            load_declarations(path)
            continue
        if not given.keys() & {"system", "scale", "constructs"}:
            columns = {role: role for role in ("case_id", "decided_at", "human", "model", "score", "outcome")}
            if "classes" in given:
                given.setdefault("positive", given["classes"][-1])
            given |= {"columns": columns | given.get("columns", {}), "groups": given.get("groups", {"sex": "sex"})}
        path.write_text(yaml.safe_dump({"system": "docs", "sources": {"decisions": "log.csv"}} | given))
        load_settings(path)


@pytest.mark.parametrize("page", [page for page in PAGES if {b.language for b in blocks(page)} - {"yaml", *DATA}])
def test_blocks_run(page, prefect, request, tmp_path, capsys):
    with chdir(tmp_path):
        names = SCENES.get(page, demo)(request.getfixturevalue) or {}
        for block in blocks(page):
            if block.language in SHELL:
                for command, shown in block.commands():
                    output = _run(command, prefect, capsys, f"{block.place}: {command}")
                    assert shown.strip() in output, f"{block.place}: {command} prints something else"
            elif block.language == "python":
                exec(compile(block.text, block.place, "exec"), names)
            elif block.language == "yaml":
                if name := re.match(r"# (\w+\.yaml)\n", block.text):
                    Path(name[1]).write_text(block.text, encoding="utf-8")
            else:
                assert block.language in DATA, f"{block.place}: name the block's language, so that it can be run"
        if page in WALK_THROUGHS:
            said = [own["sentence"] + own["action"] for own in json.loads(Path("report/findings.json").read_bytes())]
            assert [own for own in quotations(page) if not any(own in text for text in said)] == []


def _run(command, prefect, capsys, place):
    """Returns the command's output. A plain `empath` command runs in this process, which saves its imports."""
    words = shlex.split(command, comments=True)
    if _is_not_run(command):
        _check_names(command)
        return ""
    for start, works in SERVERS.items():
        if command.startswith(start):
            return _start_and_stop(words, lambda output, works=works: works(prefect, output), place)
    if words[0] == "empath" and not re.search(r"[|&;<>$*`~]", " ".join(words)):
        capsys.readouterr()
        try:
            status = main(words[1:])
        except SystemExit as wrong_usage:
            status = wrong_usage.code
        output, errors = capsys.readouterr()
    else:
        shell = ["bash", "-e", "-o", "pipefail", "-c", command]
        done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=SECONDS)
        status, output, errors = done.returncode, done.stdout, done.stderr
    assert status == 0, f"{place}\n{output}{errors}"
    return output


def _start_and_stop(words, works, place):
    log = Path("server.log")
    module = "empath_audit" if words[0] == "empath" else words[0]
    shell = Shell(**{name: value for name, value in os.environ.items() if name.startswith("PREFECT_")})
    shell.environment.pop("PYTHONUNBUFFERED", None)  # what it prints must reach a log file without that

    with shell.running(" ".join([module, *words[1:]]), Path.cwd(), log) as process:

        def is_up():
            assert process.poll() is None, f"{place}\n{log.read_text()}"
            return log.read_text() and works(log.read_text())

        shell.wait_until(is_up, SECONDS)
    return log.read_text()


def _is_not_run(command):
    return any(re.match(pattern, command) for pattern in NOT_RUN)


def _flags(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))


def _check_names(command):
    if command.startswith("make "):
        subprocess.run(["make", "--dry-run", *shlex.split(command, comments=True)[1:]], cwd=ROOT, check=True)
    elif command.startswith("pip install "):
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        extras = {extra for named in re.findall(r"\[(.*?)]", command) for extra in named.split(",")}
        assert extras <= project["optional-dependencies"].keys(), f"`{command}` names an unknown extra"
    elif script := re.search(r"benchmarks/\w+\.py", command):
        source = (ROOT / script[0]).read_text(encoding="utf-8")
        assert all(f'"{flag}"' in source for flag in _flags(command)), f"`{command}` has an unknown flag"
