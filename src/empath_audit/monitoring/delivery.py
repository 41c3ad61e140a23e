"""Sends alerts through Apprise. A URL is a secret: only the name of its environment variable is stored or shown."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from empath_audit import sql
from empath_audit.prose import counted
from empath_audit.warehouse.store import Warehouse

MOST_LINES = 20  # in one message


def deliver(warehouse: Warehouse) -> list[str]:
    """Send each destination what it is owed, as one message. Returns a sentence for each that is at fault."""
    problems = []
    for variable in warehouse.settings.alerts.variables:
        owed = _owed(warehouse, variable)
        if fault := _send(os.environ.get(variable, "").strip(), warehouse.settings.system, owed):
            waiting = f" Not delivered: {counted(owed.height, 'notice')}, which the next nightly run will try again."
            problems.append(f"alerts.urls: {variable} {fault}.{waiting * bool(owed.height)}")
        elif owed.height:
            warehouse.con.execute(
                "insert into deliveries select unnest($events), $destination",
                {"events": owed["event_id"].to_list(), "destination": variable},
            )
    return problems


def waiting(warehouse: Warehouse) -> list[str]:
    """What `deliver` has yet to send, for a run that sends nothing."""
    owed = {variable: _owed(warehouse, variable).height for variable in warehouse.settings.alerts.variables}
    return [
        f"alerts.urls: {name} is owed {counted(n, 'notice')} by the next nightly run." for name, n in owed.items() if n
    ]


def _owed(warehouse: Warehouse, variable: str) -> pl.DataFrame:
    return sql.select(warehouse.con, "monitoring/owed", {"destination": variable})


def _send(url: str, system: str, owed: pl.DataFrame) -> str | None:
    """The URL is checked even when nothing is owed, so that a mistake shows before it matters."""
    if not url:
        return "is not set. Set it to an Apprise URL"
    import apprise  # slow, and most audits never need it

    with _unlogged():
        sender = apprise.Apprise()
        if not sender.add(url) or len(sender) != 1:
            return "does not hold one URL that Apprise knows. Check it with `apprise --dry-run`"
        if owed.is_empty():
            return None
        fired = owed.filter(state="fired").height
        title = f"{system}: {counted(fired, 'new alert')}, {owed.height - fired:,} resolved"
        kind = apprise.NotifyType.WARNING if fired else apprise.NotifyType.SUCCESS
        sent = sender.notify(_body(owed), title, kind, body_format=apprise.NotifyFormat.TEXT)
    return None if sent else "refused the message or did not answer. Check the service"


def _body(owed: pl.DataFrame) -> str:
    lines = [
        f"{'Alert' if state == 'fired' else 'Resolved'}, {day}: {' '.join(sentence.split())}"
        for _, state, day, sentence in owed.head(MOST_LINES).iter_rows()
    ]
    more = owed.height - len(lines)
    return "\n".join(lines + [f"And {more:,} more: see `empath status`."] * bool(more))


@contextmanager
def _unlogged() -> Iterator[None]:
    """Apprise and the libraries under it write URLs to their logs."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
