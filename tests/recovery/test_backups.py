"""What `empath backup` writes, and what `empath restore` refuses."""

import hashlib
import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

from empath_audit.governance import trail
from empath_audit.governance.deletion import open_warehouse
from empath_audit.pipeline.recovery.backup import back_up
from empath_audit.pipeline.recovery.restore import restore
from empath_audit.proposals.review.inbox import open_inbox
from empath_audit.settings.load import load_settings
from empath_audit.warehouse import swap
from support.privacy import stored
from support.restoring import spoil_rows, workspace_files

ROWS = "from decisions_versions order by load_id, position"


def repacked(source, target, change):
    """`change` edits the description and the members."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    described = json.loads(members.pop("backup.json"))
    change(described, members)
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in {"backup.json": json.dumps(described), **members}.items():
            archive.writestr(name, data)


def with_member(name, data=b"x"):
    def change(described, members):
        members[name], described["files"][name] = data, hashlib.sha256(data).hexdigest()

    return change


def test_a_bad_archive_is_named_and_changes_nothing(late, empath):
    good, bad, before = late.folder / "week.zip", late.folder / "bad.zip", workspace_files(late)
    assert good.stat().st_mode & 0o777 == 0o600
    whole = good.read_bytes()
    makers = [
        ("is cut short or damaged", lambda: bad.write_bytes(whole[: len(whole) // 2])),
        ("is cut short or damaged", lambda: bad.write_bytes(whole[:9000] + bytes(50) + whole[9050:])),
        ("is cut short or damaged", lambda: repacked(good, bad, lambda _, own: own.update({"trail.jsonl": b""}))),
        ("not a file that `empath backup` wrote", lambda: bad.write_bytes(b"")),
        ("not a file that `empath backup` wrote", lambda: zipfile.ZipFile(bad, "w").close()),
        ("from a newer Empath Audit", lambda: repacked(good, bad, lambda own, _: own.update(format=2, files=0))),
        ("of system 'hiring'", lambda: repacked(good, bad, lambda own, _: own.update(system="hiring"))),
        ("no place in a workspace", lambda: repacked(good, bad, with_member("keys/../../escaped"))),
        ("no place in a workspace", lambda: repacked(good, bad, with_member(str(late.folder / "escaped")))),
        ("its warehouse.duckdb is damaged", lambda: repacked(good, bad, with_member("warehouse.duckdb"))),
    ]
    for cause, make in makers:
        make()
        status, said = empath(late, "restore", bad)
        assert status and cause in said and "Nothing has changed" in said
    assert workspace_files(late) == before and not list(late.folder.rglob("escaped"))


def test_a_backup_replaces_nothing_but_a_backup_and_stays_out_of_the_output(early, empath):
    (early.folder / "link").symlink_to(early.output)
    for name in ("published/b.zip", "link/b.zip", ".empath/b.zip", "audit.yaml", "logs"):
        assert empath(early, "backup", "--out", early.folder / name)[0] == 2
    assert not list(early.folder.rglob("b.zip"))
    assert empath(early, "backup", "--out", early.folder / "week.zip")[0] == 0


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("warehouse.duckdb", spoil_rows, "is damaged"),
        ("keys/pseudonym.key", lambda path: path.write_text("ab" * 32), "is not the key"),
        ("trail.jsonl", lambda path: path.write_text(""), "is not intact"),
    ],
)
def test_a_good_backup_is_not_replaced_by_a_copy_of_a_fault(early, empath, name, spoil, cause):
    path, backup = early.folder / ".empath" / name, early.folder / "week.zip"
    spoil(path)
    before = backup.read_bytes()
    status, said = empath(early, "backup", "--out", backup)
    assert (status, cause in said, backup.read_bytes() == before) == (1, True, True)


@pytest.mark.slow
@pytest.mark.parametrize("lost", [".", "warehouse.duckdb", "keys", None])
def test_restore_works_onto_any_workspace(early, empath, lost):
    rows, root = stored(early, ROWS), early.folder / ".empath"
    if lost:
        shutil.rmtree(root / lost) if (root / lost).is_dir() else (root / lost).unlink()
    else:
        (root / "warehouse.duckdb").write_bytes(b"damaged")
    status, said = empath(early, "restore", early.folder / "week.zip")
    assert (status, "`empath run` goes on" in said, "Repeat any `empath erase`" in said) == (0, True, lost == ".")
    assert stored(early, ROWS) == rows and empath(early, "status")[0] == 0
    assert len(trail.every(load_settings(early.config), "restore")) == 1
    assert (root / "keys/pseudonym.key").stat().st_mode & 0o077 == 0
    if not lost:
        assert [path.read_bytes() for path in root.glob("replaced/*/warehouse.duckdb")] == [b"damaged"]


def test_a_restore_that_is_stopped_midway_is_finished_by_the_next_command(late, history, empath, monkeypatch):
    settings, move, moves = load_settings(late.config), swap._move, []

    def stopping(*paths):
        if len(moves) == 5:
            raise KeyboardInterrupt
        moves.append(move(*paths))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(swap, "_move", stopping)
        restore(settings, late.folder / "week.zip")
    status, said = empath(late, "status")
    assert status == 1 and "run `empath restore` again" in said.replace("Run", "run")
    with open_warehouse(settings):
        pass
    assert stored(late, ROWS) == stored(history[0], ROWS)
    assert trail.check(settings).fault is None and len(trail.every(settings, "restore")) == 1


def test_a_backup_waits_for_a_run_and_takes_only_committed_verdicts(early, empath):
    settings, out = load_settings(early.config), early.folder / "new.zip"
    with open_inbox(settings) as inbox:
        inbox.offer([{"item": "1", "case_id": "case-000001", "why": "random"}])
        inbox.add("1", "approve", "ann")
    with open_inbox(settings) as inbox:
        inbox.add("1", "decline", "bo")
        with open_warehouse(settings) as warehouse:
            (backing_up := threading.Thread(target=back_up, args=(settings, out))).start()
            warehouse.con.execute("delete from decisions_versions where case_id = 'case-000000'")
        backing_up.join()

    def authors():
        with closing(sqlite3.connect(settings.paths.inbox)) as con:
            return [name for (name,) in con.execute("select author from verdicts")]

    assert empath(early, "restore", out)[0] == 0 and authors() == ["ann", "bo"]
    settings.paths.inbox.write_bytes(b"damaged" * 100)
    assert empath(early, "restore", out)[0] == 0 and authors() == ["ann"]
    assert len(stored(early, ROWS)) == 199
