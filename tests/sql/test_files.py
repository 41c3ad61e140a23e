import re
from pathlib import Path

import empath_audit

PACKAGE = Path(empath_audit.__file__).parent
SQL = PACKAGE / "sql"
FILES = {path.relative_to(SQL).with_suffix("").as_posix(): path.read_text("utf-8") for path in SQL.rglob("*.sql")}


def test_every_file_begins_with_its_grain_or_says_that_it_holds_macros():
    assert len(FILES) > 100
    assert [name for name, text in FILES.items() if not re.match(r"(--|\{#) (Grain: \S|Macros\b)", text)] == []


def test_every_file_is_used():
    """Named in Python, whole or after a folder, or in another file that is itself used."""
    paths = [path for room in PACKAGE.iterdir() for path in (room, *room.rglob("*.py")) if path.suffix == ".py"]
    source = "".join(path.read_text("utf-8") for path in paths)
    prefixes = {"", *re.findall(r'f"([\w/]+/)\{', source)}
    named = {prefix + word for prefix in prefixes for word in re.findall(r'"([\w/]+)"', source)}
    used = named & set(FILES)
    while more := {name for own in used for name in re.findall(r'"([\w/]+)\.sql"', FILES[own])} - used:
        used |= more
    assert sorted(set(FILES) - used) == []
