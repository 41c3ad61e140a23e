"""What commands show: progress on standard error, results on standard output."""

import logging
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from empath_audit import progress

if TYPE_CHECKING:
    from empath_audit.reports.finding import Finding

_QUIET_SECONDS = 5  # in a log file, at most one line of progress this often
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_LOG_FILE = os.terminal_size((160, 24))
_OTHER_LINES, _FEWEST_FINDINGS = 6, 3
_spinner = ExitStack()


class _Progress(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._status = _spinner.enter_context(Console(stderr=True).status("Starting")) if sys.stderr.isatty() else None
        self._shown = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        message = _plain(record.getMessage())
        if record.levelno >= logging.WARNING:
            warn([message])
        elif self._status:
            self._status.update(Text(message))
        elif time.monotonic() - self._shown >= _QUIET_SECONDS:
            self._shown = time.monotonic()
            print(f"{message}...", file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    handler = _Progress()
    progress.logger.addHandler(handler)
    progress.logger.setLevel(logging.INFO)
    progress.logger.propagate = False
    try:
        yield
    finally:
        progress.logger.removeHandler(handler)
        _spinner.close()


def show(text: str = "") -> None:
    """Results end the progress line."""
    _spinner.close()
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(_plain(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # its reader, such as `head`, has had enough; the command still has its work to finish
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(text: str) -> None:
    _spinner.close()
    print(f"empath: {_plain(text)}", file=sys.stderr)


def warn(warnings: Sequence[str], most: int = 3) -> None:
    for warning in warnings[:most]:
        complain(f"warning: {warning}")
    if len(warnings) > most:
        complain(f"and {len(warnings) - most:,} more in the report, under “Bear in mind”.")


def show_summary(answers: Sequence[Mapping[str, str]], findings: Sequence["Finding"]) -> None:
    """The answers, then a line for as many findings as the screen has room for. None is cut off short."""
    said = ((own, f"{own['sentence']} {own.get('also', '')}".strip()) for own in answers)
    lines = [f"{own['question']} [{own['label']}] {words}{_caution(own['caution'])}" for own, words in said]
    lines += [""] * bool(lines)
    size = shutil.get_terminal_size() if sys.stdout.isatty() else _LOG_FILE
    room = size.lines - _OTHER_LINES - sum(len(line) // size.columns + 1 for line in lines)
    for number, finding in enumerate(findings, 1):
        line = f"{number:>2}. {finding.label}: {finding.title}{_caution(finding.caution)}"
        room -= len(line) // size.columns + 1
        if room < 0 and number > _FEWEST_FINDINGS:
            lines.append(f"    And {len(findings) - number + 1:,} more in the report.")
            break
        lines.append(line)
    for line in lines:
        show(line.replace("\n", " "))


def _caution(brief: str) -> str:
    return f" (Caution: {brief}.)" if brief else ""


def _plain(text: str) -> str:
    """A label from a log must not steer the terminal."""
    return _CONTROL.sub(" ", text)
