"""Replays a year night by night, and compares each month's last figures with a one-off audit of its final data.

python benchmarks/replay.py [NIGHTS]
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.nights import Project
from support.replay import replay

with tempfile.TemporaryDirectory() as folder:
    project = Project(Path(folder))
    equal = replay(project, "2025-01-01", int(sys.argv[1]) if sys.argv[1:] else 365, per_day=20, longest_delay=45)
    for month, same in equal.items():
        print(month, project.latest(month).name, "equal" if same else "DIFFERENT")
sys.exit(not all(equal.values()))
