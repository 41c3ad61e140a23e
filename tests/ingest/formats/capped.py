"""Audits each file of a folder under a cap on memory, and prints what came of it as JSON lines.

python tests/ingest/formats/capped.py FOLDER
"""

import json
import re
import resource
import sys
import time
from pathlib import Path

import empath_audit

HEADROOM = 1_000_000_000  # bytes, above what an audit of a few rows holds
SETTINGS = {"system": "s", "columns": {"human": "human"}, "groups": "group"}


def held(kind):
    return 1024 * int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def outcome(path):
    try:
        if path.suffix == ".yaml":
            return f"read {empath_audit.audit(path.with_name('small.csv'), path).rows['read']}"
        return f"read {empath_audit.audit(path, SETTINGS).rows['read']}"
    except empath_audit.EmpathError as error:
        return str(error)


def main(folder):
    outcome(folder / "small.csv")
    cap = held("VmData") + HEADROOM
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    for path in sorted(folder.iterdir()):
        Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
        start, said = time.process_time(), outcome(path)
        seconds, peak = round(time.process_time() - start, 2), held("VmHWM") // 10**6
        print(json.dumps({"file": path.name, "cpu_seconds": seconds, "peak_mb": peak, "said": said}), flush=True)
    try:
        bytearray(2 * HEADROOM)
    except MemoryError:
        print(json.dumps({"file": "the cap", "said": "holds"}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
