"""Every source file that a page or a comment names is there."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ("benchmarks", "docs", "examples", "expectations", "flows", "reports", "sql", "src", "tests")
NAMED = re.compile(r"(?<![\w/.<>-])(?:[a-z_]+/)+[a-z_]+\.(?:py|sql)\b")


def test_named_files_exist():
    files = [Path(at, name) for top in FOLDERS for at, _, names in os.walk(ROOT / top) for name in names]
    files = [path for path in files if not path.is_relative_to(ROOT / "benchmarks/.work")]  # it holds other libraries
    texts = [path for path in (ROOT / "README.md", *files) if path.suffix in (".md", ".py", ".sql", ".yaml")]
    named = {
        (name, path.name)
        for path in texts
        if "seams" not in path.parts
        for name in NAMED.findall(path.read_text(encoding="utf-8"))
        if not re.search(r"\bx[/.]", name)  # the architecture page's stand-in
    }
    assert len(named) > 50
    assert {own for own in named if not any(path.as_posix().endswith(f"/{own[0]}") for path in files)} == set()
