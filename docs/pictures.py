"""Renews every picture in the README and the manual: `python -m docs.pictures [PAGE ...]`. It needs `chromium` on PATH.

A walk-through's own commands and settings are run, so its pictures show what its reader sees.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from empath_audit.cli import main
from tests.docs.pages import ROOT, blocks

REPORT, DEMO = "report/report.html", "empath-demo/published/2026-Q1/r1/report.html"
WIDTH, MARGIN, COLOURS = 920, 6, 128

#: Each page's pictures: the file that is shown, and the first and last of its elements that are in view.
PICTURES = {
    "README.md": {"report.png": (DEMO, "body", "#answers")},
    "docs/walk-throughs/lending.md": {
        "lending-answers.png": (REPORT, "body", "#answers"),
        "lending-findings.png": (REPORT, "#findings", "#findings"),
    },
    "docs/walk-throughs/hiring.md": {
        "hiring-findings.png": (REPORT, "#findings", "#findings"),
        "hiring-rule.png": (
            "report/nyc-ll144/nyc-ll144.html",
            "h2:has-text('Results under the rule')",
            "table:has-text('Pooled ratio')",
        ),
    },
    "docs/walk-throughs/judges.md": {
        "judge.png": (REPORT, "body", "#answers"),
        "judge-length.png": (REPORT, *["#findings li:has-text('at higher length')"] * 2),
    },
}


def follow(page: str) -> None:
    """Does in the working folder what the page tells its reader to, short of the register and the filing."""
    if page == "README.md":
        assert main(["demo"]) == 0
        return
    for block in blocks(page):
        if name := re.match(r"# (\w+\.yaml)\n", block.text):
            Path(name[1]).write_text(block.text, encoding="utf-8")
            continue
        for command, _ in block.commands():
            if command.startswith(("empath demo", "empath audit")):
                assert main(shlex.split(command)[1:]) == 0
            elif command.startswith("echo "):
                subprocess.run(["bash", "-c", command], check=True)


def photograph(tab: Page, file: str, first: str, last: str) -> Image.Image:
    tab.goto(Path(file).resolve().as_uri())
    start, end = (tab.locator(selector).first.bounding_box() for selector in (first, last))
    top = max(start["y"] - MARGIN, 0)
    clip = {"x": 0, "y": top, "width": WIDTH, "height": end["y"] + end["height"] + MARGIN - top}
    picture = Image.open(io.BytesIO(tab.screenshot(full_page=True, clip=clip))).convert("RGB")
    return picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


if __name__ == "__main__":
    for page in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            follow(page)
            with sync_playwright() as own, own.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                tab = browser.new_page(viewport={"width": WIDTH, "height": 800})
                for name, view in PICTURES[page].items():
                    photograph(tab, *view).save(ROOT / "docs/images" / name, optimize=True)
