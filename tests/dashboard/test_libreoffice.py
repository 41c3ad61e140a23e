"""Every kind of review sheet, opened, filled in, sorted and saved by a real LibreOffice."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
import pytest

from empath_audit.proposals.review.filled import import_sheet
from empath_audit.proposals.review.inbox import read_queue
from empath_audit.proposals.review.sheet import send_sheet
from support.dashboard import verdicts

IDS = ["00123", "1e5", "123456789012345678", "123", "=1+1", "=abc", "2026-01-02", "7/4", "+4420", "1.10", "true", "é-7"]
MEANT = {case: ("approve", "decline", None)[age % 3] for age, case in enumerate(IDS)}


def run_macro(folder, stems):
    if not (soffice := shutil.which("soffice")):
        pytest.skip("there is no `soffice` on PATH")
    command = [soffice, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
    subprocess.run([*command, "--terminate_after_init"], check=True, timeout=300)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
        f'script:language="StarBasic">{escape(Path(__file__).with_name("fill_sheets.bas").read_text())}</script:module>'
    )
    environment = os.environ | {"SHEETS": str(folder), "STEMS": " ".join(stems)}
    subprocess.run([*command, "macro:///Standard.Module1.FillAll"], check=True, timeout=300, env=environment)
    assert [path.read_text() for path in folder.glob("failed.txt")] == []


@pytest.mark.slow
def test_every_sheet_comes_back_with_the_right_verdicts_however_it_is_saved(settings, tmp_path):
    like = read_queue(settings)[0] | {"text": 'Two\nlines, "quoted"; é'}
    ages = [at // 3 * 4 + at % 3 for at in range(len(IDS))] + [3]  # the macro leaves the last blank
    cases = [
        like | {"item": f"{at:02d}e1", "case_id": case, "features": [{"name": "age", "value": str(age)}]}
        for at, (case, age) in enumerate(zip([*IDS, "unjudged"], ages, strict=True))
    ]
    sheets = {
        "blind": send_sheet(settings, cases, blind=True),
        "looked-up": send_sheet(settings, cases, blind=True, ids={"00123": "007"}),
        "open": send_sheet(settings, cases, blind=False),
    }
    (tmp_path / "out").mkdir()
    for stem, content in sheets.items():
        (tmp_path / "out" / f"{stem}.xlsx").write_bytes(content)
    run_macro(tmp_path, sheets)

    saved = sorted((tmp_path / "back").iterdir())
    assert len(saved) == 7 * len(sheets)
    as_read = {name: set(pl.read_csv(tmp_path / "back" / name)["case"]) for name in ("open.csv", "open-reopened.csv")}
    assert set(IDS) <= as_read["open.csv"] and len(set(IDS) - as_read["open-reopened.csv"]) >= 6
    for path in saved:
        result = import_sheet(settings, path, path.name)
        assert (result.refusals, result.blank) == ([], 1)
        assert {case: verdict for case, verdict, _, author in verdicts(settings) if author == path.name} == MEANT
