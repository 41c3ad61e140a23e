"""The pairs of a workspace: how runs renew them, how they are read, and what reaches them."""

import io
import json
from urllib.parse import urlencode

import polars as pl
import pytest

from empath_audit.governance.deletion import open_warehouse
from empath_audit.proposals.pairs import table
from empath_audit.proposals.pairs.files import delete_pairs, read_pairs
from empath_audit.proposals.pairs.readings import add_reading, read_readings
from empath_audit.proposals.pairs.renewal import renew_pairs
from empath_audit.proposals.review.inbox import open_inbox
from empath_audit.settings.load import load_settings
from support.browser import browsing, scrolls_sideways, serious_violations
from support.dashboard import TOKEN, Visitor, serving
from support.nights import Project
from support.pairs import COLUMNS, TOP, lending_log
from support.privacy import empath, holding

LOG = lending_log()
NOTE = "zznote <script>alert(1)</script>"


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pairs"), COLUMNS, **TOP)
    project.put("early.csv", LOG[:300])
    project.put("late.csv", LOG[300:])
    project.night("2026-01-31")
    return project


@pytest.fixture
def project(first_night, tmp_path):
    return first_night.copy(tmp_path / "project")


@pytest.fixture
def settings(project):
    return load_settings(project.config)


def renewed(project):
    """The last step of a run, without the others."""
    settings = load_settings(project.config)
    with open_warehouse(settings) as warehouse:
        renew_pairs(warehouse)
    return read_pairs(settings)


def read_first(settings, author="Ada"):
    pair = read_pairs(settings).rows.row(0, named=True)
    add_reading(settings, pair, author, explained=False, note=NOTE)
    return pair


def cases_in(settings):
    """The bytes of every case-level file."""
    return b"".join(path.read_bytes() for path in settings.paths.cases.iterdir() if path.is_file())


def test_a_night_writes_private_pairs_that_are_true_to_the_log_and_its_finding_points_to_them(first_night):
    path = load_settings(first_night.config).paths.pairs
    pairs = pl.read_csv(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert set(pairs["direction"]) == {"member refused", "reference refused"}
    sides = ("refused", "approved")
    refused, approved = (pairs.select(id=f"{own}_case_id").join(LOG, "id", maintain_order="left") for own in sides)
    assert (set(refused["human"]), set(approved["human"])) == ({"decline"}, {"approve"})
    assert ((refused["sex"] != approved["sex"]) & (refused["product"] == approved["product"])).all()
    gaps = [(refused[name] - approved[name]).abs() / LOG[name].std(ddof=0) for name in ("credit", "debt")]
    assert pairs["distance"].to_list() == pytest.approx(list(map(max, *gaps)), abs=1e-4)
    assert pairs["distance"].max() <= 0.2
    assert pairs["approved_unit"].to_list() == approved["branch"].to_list()
    assert pairs.equals(pairs.sort("marginal", "distance", descending=[True, False], maintain_order=True))
    assert set(pairs["refused_factor_product"]) == {"car", "'=HYPERLINK(1)"}
    assert set(pairs["refused_override_reason"]) == {None, "'@income"}
    assert sorted(holding(first_night, pairs["pair"][0])) == ["pairs.csv", "pairs.parquet"]
    findings = json.loads((first_night.latest("2026-01") / "findings.json").read_bytes())
    pointing = [(own["subject"], own["group"]) for own in findings if "cases/pairs.csv" in own["action"]]
    assert set(pointing) == {("human", "F")}


@pytest.mark.slow
def test_a_one_off_audit_of_shuffled_rows_gives_the_same_file_and_never_among_reports(project, settings, capsys):
    log, out, path = (project.folder / name for name in ("all.csv", "report", "pairs.csv"))
    LOG.sample(fraction=1, shuffle=True, seed=1).write_csv(log)
    for wrong in (out / "pairs.csv", project.output / "pairs.csv", log, settings.paths.pairs):
        assert empath(project, "audit", str(log), "--out", str(out), "--pairs", str(wrong)) == 2
    assert empath(project, "audit", str(log), "--out", str(out), "--pairs", str(path)) == 0
    assert path.read_bytes() == settings.paths.pairs.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o600
    assert "a fair process has many such twins" in capsys.readouterr().out


@pytest.mark.slow
def test_pairs_follow_the_settings_and_an_idle_run_matches_nothing(project, settings, monkeypatch):
    before = settings.paths.pairs.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(table, "find_pairs", lambda *_: 1 / 0)
        project.night("2026-02-01")
        assert settings.paths.pairs.read_bytes() == before
        settings.paths.pairs.unlink()
        assert "ZeroDivisionError" in renewed(project).notes[1]
    renewed(project)
    assert settings.paths.pairs.read_bytes() == before
    project.configure(COLUMNS, **TOP, learning={"window_days": 14})
    pairs = renewed(project)
    assert "from 2026-01-15 to 2026-01-28" in pairs.notes[0]
    assert str(min(*pairs.rows["refused_day"], *pairs.rows["approved_day"])) >= "2026-01-15"
    project.configure(COLUMNS | {"score": None}, **TOP | {"factors": None, "strata": None})
    assert "`factors` or `strata`" in renewed(project).notes[0]
    assert not list(settings.paths.cases.glob("pairs.*"))


@pytest.mark.slow
def test_a_backfill_renews_them_and_one_of_earlier_days_keeps_the_window(project, settings):
    project.put("december.csv", lending_log(100, 3, start="2025-12-01", first_id=1000))
    project.backfill("2025-12-01", "2025-12-31")
    assert "700 cases decided from 2025-12-01 to 2026-01-28" in read_pairs(settings).notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("side", ["refused", "approved"])
def test_erasing_either_case_takes_the_pair_and_its_note_at_once(project, settings, side):
    pair = read_first(settings)
    gone = [own.encode() for own in (pair["refused_case_id"], pair["approved_case_id"], "zznote")]
    assert all(own in settings.paths.inbox.read_bytes() for own in gone)
    assert empath(project, "erase", "--case", pair[f"{side}_case_id"], "--yes") == 0
    assert not any(own in cases_in(settings) for own in gone)
    assert len(renewed(project).rows) > 20
    assert not holding(project, pair[f"{side}_case_id"])


def test_erasing_a_reader_takes_their_note_and_leaves_another_s(project, settings, capsys):
    pair = read_first(settings, "zzreader")
    add_reading(settings, pair, "Ada", explained=True, note="")
    assert empath(project, "erase", "--reviewer", "ZZreader", "--yes") == 0
    assert "This will delete 1 matched-pair reading," in capsys.readouterr().out
    assert not holding(project, "zznote") + holding(project, "zzreader")
    assert [[own.author for own in given] for given in read_readings(settings).values()] == [["Ada"]]


def test_retention_takes_old_cases_and_their_notes(project, settings):
    rows = read_pairs(settings).rows.sort("refused_day")
    add_reading(settings, rows.row(0, named=True), "Ada", explained=True, note=NOTE)
    project.configure(COLUMNS, **TOP, retention={"days": 20})
    project.night("2026-02-01")
    assert len(read_pairs(settings).rows) > 5
    assert not any(own.encode() in cases_in(settings) for own in (rows["refused_case_id"][0], "zznote"))


def test_a_withdrawal_clears_them_and_a_restore_brings_back_notes_but_no_withdrawn_case(project, settings):
    pair, backup = read_first(settings), str(project.folder / "backup.tar")
    assert empath(project, "backup", "--out", backup) == 0
    assert empath(project, "withdraw", "--source", "logs/early.csv", "--reason", "A test feed") == 0
    assert not list(settings.paths.cases.glob("pairs.*"))
    settings.paths.inbox.unlink()
    assert read_readings(settings) == {}
    with open_inbox(settings):
        pass
    assert empath(project, "restore", backup) == 0
    assert not list(settings.paths.cases.glob("pairs.*"))
    assert list(read_readings(settings)) == [("sex", pair["refused_case_id"], pair["approved_case_id"])]
    rows = renewed(project).rows
    assert set() < {*rows["refused_case_id"], *rows["approved_case_id"]} <= set(LOG[300:]["id"])


def test_keyed_ids_give_the_same_pairs_keep_the_notes_and_can_be_looked_up(project, settings):
    pair, clear = read_first(settings), read_pairs(settings).rows
    project.configure(COLUMNS | {"case_id": {"name": "id", "keyed": True}}, **TOP)
    renewed(project)
    assert not holding(project, pair["refused_case_id"]) + holding(project, pair["approved_case_id"])
    path = project.folder / "copy.csv"
    assert empath(project, "review", "--pairs", str(path), "--look-up") == 0
    copy = pl.read_csv(path)
    assert copy.select(pl.col("^.*_id_in_log$")).rows() == clear.select(pl.col("^.*_case_id$")).rows()
    assert copy.select("found", "note", "read_by").drop_nulls().rows() == [("Not explained", NOTE, "Ada")]
    with open_inbox(load_settings(project.config)) as inbox:
        assert not inbox.is_blind(copy["approved_case_id"][-1], "Anyone")


def test_review_tells_of_them(project, capsys):
    empath(project, "review", "--out", str(project.folder / "queue.xlsx"))
    assert "pairs.csv" in capsys.readouterr().out


def test_the_list_names_no_case_and_what_shows_one_ends_blindness(settings):
    rows = read_pairs(settings).rows
    pair, north = rows.row(0, named=True), rows.filter(pl.any_horizontal(pl.col("^.*_unit$") == "North"))
    reverse = north.filter(direction="reference refused")

    def blind(case, author):
        with open_inbox(settings) as inbox:
            return inbox.is_blind(case, author)

    with serving(settings) as address, Visitor(address) as visitor:
        visitor.enter()
        assert "case-" not in visitor.get(f"/pairs/{pair['pair']}").text  # no name has been given
        visitor.enter("Ada")
        chosen = {"unit": "North", "direction": "reference refused"}
        text = visitor.get(f"/pairs?{urlencode(chosen)}&page=99").text
        assert f"<td>{len(north) - len(reverse)}</td><td>{len(reverse)}</td>" in text
        assert f"of {len(reverse)}, marginal" in text
        assert "case-" not in text
        assert "<b>South" not in text
        assert blind(pair["refused_case_id"], "Ada")
        assert pair["approved_case_id"] in visitor.get(f"/pairs/{pair['pair']}").text
        assert [blind(pair[f"{side}_case_id"], "Ada") for side in ("refused", "approved")] == [False, False]
        assert blind(pair["refused_case_id"], "Bo")
        for _ in range(2):
            visitor.send_form(f"/pairs/{pair['pair']}", name="Ada", explained="yes", note="=1+1")
        assert visitor.send_form(f"/pairs/{pair['pair']}", name="Ada", note="x").status_code == 400
        assert visitor.send_form(f"/pairs/{pair['pair']}", name="Ada", explained="no", note="x" * 1001).is_error
        assert [len(given) for given in read_readings(settings).values()] == [1]
        assert visitor.get("/pairs/p0").status_code == 404
        assert pl.read_csv(io.BytesIO(visitor.send_form("/pairs", **chosen).content))["pair"].equals(reverse["pair"])
        assert not blind(reverse["approved_case_id"][-1], "Bo")
        assert pl.read_csv(io.BytesIO(visitor.send_form("/pairs").content))["note"][0] == "'=1+1"
        settings.paths.pair_rows.write_bytes(b"cut short")
        assert "are damaged" in visitor.get("/pairs").text


def test_what_was_found_outlasts_its_pair(settings):
    pair = read_first(settings)
    delete_pairs(settings)
    with serving(settings) as address, Visitor(address) as visitor:
        visitor.enter("Bo")
        assert 'href="/pairs/read"' in visitor.get("/pairs").text
        text = visitor.get("/pairs/read").text
    assert f"{pair['refused_case_id']} refused" in text
    assert "zznote &lt;script&gt;" in text
    with open_inbox(settings) as inbox:
        assert not inbox.is_blind(pair["approved_case_id"], "Bo")


@pytest.mark.slow
def test_a_pair_is_found_read_and_answered_on_a_phone(settings):
    with serving(settings) as address, browsing() as page:
        page.set_viewport_size({"width": 375, "height": 740})
        page.goto(f"{address}/?token={TOKEN}")
        page.goto(f"{address}/review")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_role("button", name="Start").click()
        page.get_by_role("link", name="matched pairs").click()
        page.get_by_label("Unit").select_option("<b>South</b>")
        page.get_by_role("button", name="Show").click()
        page.wait_for_url("**unit=*")
        assert (scrolls_sideways(page), serious_violations(page)) == (False, [])
        page.get_by_role("link", name="Pair 1", exact=True).click()
        page.get_by_label("Not explained").check()
        page.get_by_label("Note").fill(NOTE + "w" * 200)
        page.get_by_role("button", name="Save").click()
        assert page.locator("blockquote").inner_text().startswith(NOTE)
        assert (scrolls_sideways(page), serious_violations(page)) == (False, [])
        page.get_by_role("link", name="Back to the pairs").click()
        assert "Not explained" in page.locator("#pairs tbody tr").first.inner_text()
