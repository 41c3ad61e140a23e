"""empath notice"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.governance.notice import notice as notice_of
from empath_audit.settings.load import load_settings
from empath_audit.storage import write_atomically


def notice(arguments: Namespace) -> None:
    text = notice_of(load_settings(arguments.config))
    if arguments.out:
        write_atomically(arguments.out, text.encode())
    terminal.show(f"Wrote {arguments.out}" if arguments.out else text.rstrip())
