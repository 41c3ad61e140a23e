"""Times a whole process."""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

EMPATH = [sys.executable, "-m", "empath_audit"]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    gigabytes: float  # peak resident memory of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measure(*command: str | Path, cap: int = resource.RLIM_INFINITY) -> Cost:
    """Past `cap` bytes of heap and stacks, whether touched or only reserved, the process can allocate no more."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)


def median(costs: list[Cost]) -> Cost:
    """The median time, with the highest memory."""
    return Cost(sorted(costs)[len(costs) // 2].seconds, max(cost.gigabytes for cost in costs))
