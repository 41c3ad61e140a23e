"""Runs nights in processes of their own, so that they can be killed, starved of disk or run at once."""

import hashlib
import json
import multiprocessing
import resource
import signal
import sys
from datetime import date

from empath_audit import EmpathError
from empath_audit.bundles.verify import verify
from empath_audit.pipeline import intake
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.pipeline.faults import explained
from empath_audit.settings.load import load_settings

# Each night is forked from a server that has done the slow imports, so a random moment falls in the real work.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    ["empath_audit.pipeline.cycle", "empath_audit.proposals.pairs.table", "great_expectations", "sklearn.linear_model"]
)


def start_night(config, day, largest_file=None):
    process = _processes.Process(target=_night, args=(config, day, largest_file))
    process.start()
    return process


def _night(config, day, largest_file):
    intake.loading.warm_up = lambda: None  # or most moments would fall in the imports of the gate's second process
    if largest_file:  # a write past this size fails as it does on a full disk, and needs no privileges to arrange
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        with explained():
            run_cycle(load_settings(config), None, date.fromisoformat(day))
    except EmpathError as error:
        sys.exit(28 if "disk is full" in str(error) else 27)


def whole_revisions(output):
    """The visible revisions, after checking that each holds exactly what its signed manifest says."""
    folders = sorted(path for path in output.glob("[!.]*/*") if path.is_dir())
    for folder in folders:
        listed = json.loads((folder / "manifest.json").read_text())["outputs"]
        found = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in folder.iterdir()}
        assert listed == {name: sha256 for name, sha256 in found.items() if not name.startswith("manifest.")}
        assert verify(folder).problems == []
    return [str(folder.relative_to(output)) for folder in folders]
