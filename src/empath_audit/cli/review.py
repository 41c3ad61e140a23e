"""empath review"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import DataError, SettingsError
from empath_audit.proposals.pairs.sending import mention, send_pairs
from empath_audit.proposals.review.inbox import author_named, read_queue
from empath_audit.proposals.review.look_up import look_up
from empath_audit.proposals.review.sheet import check_target, import_sheet, write_sheet
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings

_MOST_PROBLEMS = 50


def review(arguments: Namespace) -> None:
    if (arguments.filled is None) != (arguments.by is None):
        raise SettingsError("--in and --by go together: `empath review --in FILE --by NAME`.")
    if not arguments.out and arguments.blind:
        raise SettingsError("--blind goes with --out. A verdict counts as blind if its author was shown no decision.")
    if arguments.filled and arguments.look_up is not None:
        raise SettingsError("--look-up goes with --out. A verdict finds its case by the item alone.")
    if arguments.filled:
        _take_back(arguments)
    elif arguments.pairs:
        terminal.show("\n".join(send_pairs(load_settings(arguments.config), arguments.pairs, arguments.look_up)))
    else:
        _send_out(arguments)


def _send_out(arguments: Namespace) -> None:
    settings, ids = load_settings(arguments.config), None
    check_target(settings, arguments.out)
    for sentence in mention(settings):
        terminal.show(sentence)
    if arguments.look_up is not None and (queue := read_queue(settings)):
        ids = look_up(settings, [case["case_id"] for case in queue], arguments.look_up)
    cases = write_sheet(settings, arguments.out, blind=arguments.blind, ids=ids)
    terminal.show(f"Wrote {counted(cases, 'case')} to {arguments.out}. Fill in its verdict column.")
    if ids is None and settings.keyed_ids:
        terminal.show("Its case ids are keyed. To find the cases' files, write a sheet with --look-up.")
    elif ids is not None and len(ids) < cases:
        terminal.show(f"Not found in the log: {counted(cases - len(ids), 'case')}. Name older logs after --look-up.")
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
