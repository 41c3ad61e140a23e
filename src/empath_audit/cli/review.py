"""empath review"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import DataError, SettingsError
from empath_audit.proposals.pairs.sending import mention, send_pairs
from empath_audit.proposals.review.filled import import_sheet
from empath_audit.proposals.review.inbox import author_named, is_sampled, open_inbox
from empath_audit.proposals.review.look_up import look_up
from empath_audit.proposals.review.ratings import rating_columns
from empath_audit.proposals.review.sample_note import ARE_LABELS, HOW_TO_LABEL, state_of_sample
from empath_audit.proposals.review.sheet import cases_to_send, check_target, send_sheet
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings
from empath_audit.storage import write_atomically


def review(arguments: Namespace) -> None:
    if (arguments.filled is None) != (arguments.by is None):
        raise SettingsError("--in and --by go together: `empath review --in FILE --by NAME`.")
    if not arguments.out and arguments.blind:
        raise SettingsError("--blind goes with --out. A verdict counts as blind if its author was shown no decision.")
    if arguments.filled and arguments.look_up is not None:
        raise SettingsError("--look-up goes with --out. A verdict finds its case by the item alone.")
    if not arguments.out and arguments.reviewed:
        raise SettingsError("--reviewed goes with --out. Either kind of sheet comes back in the same way.")
    if arguments.filled:
        _take_back(arguments)
    elif arguments.pairs:
        terminal.show("\n".join(send_pairs(load_settings(arguments.config), arguments.pairs, arguments.look_up)))
    else:
        _send_out(arguments)


def _send_out(arguments: Namespace) -> None:
    settings, ids = load_settings(arguments.config), None
    check_target(settings, arguments.out)
    for sentence in (*mention(settings), *state_of_sample(settings)):
        terminal.show(sentence)
    queue = cases_to_send(settings, reviewed=arguments.reviewed)
    if arguments.look_up is not None:
        ids = look_up(settings, [case["case_id"] for case in queue], arguments.look_up)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.touch(mode=0o600)  # a place that cannot be written must fail before anything is recorded as shown
    arguments.out.unlink()
    write_atomically(arguments.out, send_sheet(settings, queue, blind=arguments.blind, ids=ids), mode=0o600)
    cases, labelling = len(queue), any(map(is_sampled, queue))
    entries = "rating columns" if rating_columns(settings) else "verdict column"
    terminal.show(f"Wrote {counted(cases, 'case')} to {arguments.out}. Fill in its {entries}.")
    if labelling:
        terminal.show(f"{ARE_LABELS} {HOW_TO_LABEL}")
        with open_inbox(settings) as inbox:
            if seen := inbox.ever_shown(queue):
                terminal.show(f"Cases whose verdict has been shown before, as the sheet notes: {len(seen):,}.")
    elif settings.labelled:
        terminal.show("These cases were not drawn for labelling, so their verdicts will not count as labels.")
    if ids is None and settings.keyed_ids:
        terminal.show("Its case ids are keyed. To find the cases' files, write a sheet with --look-up.")
    elif ids is not None and len(ids) < cases:
        terminal.show(f"Not found in the log: {counted(cases - len(ids), 'case')}. Name older logs after --look-up.")
    if not (arguments.blind or labelling):
        terminal.show("It shows both decisions, so no later verdict on these cases counts as blind.")
    terminal.show("It holds personal data, beyond the reach of `empath erase`. Delete it once it has been imported.")


def _take_back(arguments: Namespace) -> None:
    settings, path = load_settings(arguments.config), arguments.filled
    result = import_sheet(settings, path, author_named(settings, arguments.by))
    terminal.show(result.summary)
    if result.refusals:
        raise DataError("\n".join(result.refusals))
