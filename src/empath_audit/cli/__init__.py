"""The empath command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from empath_audit.cli.arguments import build_parser
from empath_audit.errors import EmpathError

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    atexit.register(gc.freeze)  # or Python spends a second collecting the libraries' objects on its way out
    gc.set_threshold(100_000)  # and a quarter of a second on the way in
    # Arrow's own allocator reserves a gigabyte at once, which counts against a `ulimit` though it is never used.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    module, function = arguments.handler.split(".")
    if module == "audit":
        from empath_audit.expectations.sidecar import warm_up

        warm_up()
    from empath_audit.cli import terminal
    from empath_audit.pipeline.faults import explained

    try:
        with explained(), terminal.showing_progress():
            status: int | None = getattr(import_module(f"empath_audit.cli.{module}"), function)(arguments)
    except EmpathError as error:
        terminal.complain(str(error))
        return error.exit_status
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED
    return status or 0  # only a command with several ways to succeed returns one
