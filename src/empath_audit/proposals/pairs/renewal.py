"""Renews the workspace's pairs after a night or a backfill."""

from datetime import date

from empath_audit import progress, sql
from empath_audit.errors import EmpathError
from empath_audit.periods import DAY, Window
from empath_audit.proposals.pairs.files import Pairs, are_kept, delete_pairs, keep_pairs, why_none
from empath_audit.settings.model import digest
from empath_audit.warehouse.publications import basis
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated


def renew_pairs(warehouse: Warehouse) -> None:
    """Call it after the run's deletions, which take the pairs with them. Pairs that cannot be made stop no run.

    The window ends on the latest day that any run has counted, so a backfill of earlier days does not move it.
    """
    settings = warehouse.settings
    if why_none(settings):
        delete_pairs(settings)
        return
    [(last, *loads)] = sql.fetch(warehouse.con, "proposals/pairs/stored")
    state = digest([basis(settings), settings.learning.window_days, last, loads])
    if are_kept(settings, state):
        return
    delete_pairs(settings)
    try:
        pairs = _of_window(warehouse, last) if last else Pairs(None, ("There are no decisions to pair yet.",))
    except OSError:
        raise
    except Exception as error:  # only our own messages are sure to quote no row
        cause = str(error) if isinstance(error, EmpathError) else f"The next run tries again ({type(error).__name__})."
        progress.logger.warning("The matched pairs could not be made. The dashboard's page on them says why.")
        keep_pairs(settings, Pairs(None, ("The pairs could not be made.", cause)), None)
    else:
        keep_pairs(settings, pairs, state)


def _of_window(warehouse: Warehouse, last: date) -> Pairs:
    from empath_audit.proposals.pairs.table import MOST_CASES, find_pairs  # an idle night need not import the matching

    progress.say("Matching pairs")
    bounds = {"earliest": last - (warehouse.settings.learning.window_days - 1) * DAY, "most": MOST_CASES}
    [(first,)] = sql.fetch(warehouse.con, "proposals/pairs/first_day", bounds)
    return find_pairs(warehouse, Window(first, last + DAY), find_all_repeated(warehouse))
