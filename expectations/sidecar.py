"""Runs the built-in suites in a second process, so that the import of Great Expectations holds nothing up.

Users' own suites stay in this process: they read whole files, and may use rules that the calling program has defined.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from empath_audit.expectations import engine

Columns = Mapping[str, Sequence[Any]]

#: Great Expectations works without these, and imports them if it can.
_OPTIONAL = ("sqlalchemy", "boto3", "botocore", "pyspark", "pyarrow")
#: It always imports these, for rules on distributions, which no built-in suite has.
_UNUSED = ("altair", "scipy.stats")
#: The line above each answer. Python's start-up hooks and the libraries may print others.
_MARK = b"\0verdicts\n"

_running: list[subprocess.Popen[bytes]] = []  # at most one
_one_at_a_time = threading.Lock()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_running.clear)  # two askers would take each other's answers


def warm_up() -> None:
    """Start it, if it is not running. It ends with this process."""
    with _one_at_a_time, suppress(OSError):
        if not _running:
            command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
            path = os.pathsep.join(entry for entry in sys.path if isinstance(entry, str))  # imports skip the rest
            environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
            _running.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
            )


def validate(table: Columns, rules: Sequence[Mapping[str, Any]], parameters: Mapping[str, Any]) -> list[engine.Verdict]:
    """Without an answer, for whatever cause, the rules run here, and any fault shows here."""
    question = (table, rules, parameters)
    with _one_at_a_time, suppress(OSError, EOFError, pickle.UnpicklingError):
        if _running:
            return _ask(_running[0], question)
    return _answer(*question)


def _ask(process: subprocess.Popen[bytes], question: object) -> list[engine.Verdict]:
    assert process.stdin and process.stdout
    try:
        pickle.dump(question, process.stdin)
        process.stdin.flush()
        if not any(line.endswith(_MARK) for line in process.stdout):
            raise EOFError
        verdicts: list[engine.Verdict] = pickle.load(process.stdout)
    except BaseException:
        _stop()  # or a late answer would pass for that to the next question
        raise
    return verdicts


@atexit.register
def _stop() -> None:
    while _running:
        with suppress(OSError), _running.pop() as process:
            process.kill()


def _answer(table: Columns, rules: Sequence[Mapping[str, Any]], parameters: Mapping[str, Any]) -> list[engine.Verdict]:
    import pandas as pd

    return engine.validate(pd.DataFrame(table), rules, parameters, "the built-in suite")


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    stand_ins: dict[str, Any] = dict.fromkeys(_OPTIONAL) | {name: ModuleType(name) for name in _UNUSED}
    sys.modules.update(stand_ins)
    gc.disable()  # imports make many objects and no garbage
    engine.load()
    gc.freeze()
    gc.enable()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        answers.write(_MARK + pickle.dumps(_answer(*pickle.load(sys.stdin.buffer))))
        answers.flush()


if __name__ == "__main__":
    _serve()
