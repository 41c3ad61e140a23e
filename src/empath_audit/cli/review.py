"""empath review"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import DataError, SettingsError
from empath_audit.proposals.review.inbox import author_named
from empath_audit.proposals.review.sheet import import_sheet, write_sheet
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings

_MOST_PROBLEMS = 50


def review(arguments: Namespace) -> None:
    if (arguments.filled is None) != (arguments.by is None):
        raise SettingsError("--in and --by go together: `empath review --in FILE --by NAME`.")
    if arguments.filled and arguments.blind:
        raise SettingsError("--blind goes with --out. A verdict counts as blind if its author was shown no decision.")
    if arguments.filled:
        _take_back(arguments)
    else:
        _send_out(arguments)


def _send_out(arguments: Namespace) -> None:
    cases = write_sheet(load_settings(arguments.config), arguments.out, blind=arguments.blind)
    terminal.show(f"Wrote {counted(cases, 'case')} to {arguments.out}. Fill in its verdict column.")
    if not arguments.blind:
        terminal.show("It shows both decisions, so no later verdict on these cases counts as blind.")
    terminal.show("It holds personal data, beyond the reach of `empath erase`. Delete it once it has been imported.")


def _take_back(arguments: Namespace) -> None:
    settings, path = load_settings(arguments.config), arguments.filled
    result = import_sheet(settings, path, author_named(settings, arguments.by))
    terminal.show(
        f"Added {counted(result.added, 'verdict')} for the next run; "
        f"{result.repeated:,} already recorded, {result.blank:,} left blank."
    )
    if result.problems:
        lines = [f"{path}, row {row}: {problem}." for row, problem in result.problems[:_MOST_PROBLEMS]]
        more = [f"And {len(result.problems) - len(lines):,} more."] * (len(result.problems) > len(lines))
        raise DataError("\n".join([*lines, *more, "Put these right and import it again: nothing is added twice."]))
