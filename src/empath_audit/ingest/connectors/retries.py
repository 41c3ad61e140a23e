"""Tries again after a transient error. A driver's own text can quote a secret, so none gets beyond here."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

from empath_audit import progress
from empath_audit.errors import DataError, EmpathError
from empath_audit.ingest.connectors.protocol import Connector, TransientError

T = TypeVar("T")

#: Seconds between attempts.
WAITS: tuple[float, ...] = (1, 2, 4, 8, 16, 32)


def with_retries(connector: Connector, place: str, call: Callable[[], T]) -> T:
    def attempt() -> T:
        try:
            return call()
        except Exception as error:
            if isinstance(error, EmpathError | TransientError) or not (explained := connector.explain(error, place)):
                raise
            raise explained from None

    def announce(state: tenacity.RetryCallState) -> None:
        assert state.outcome
        progress.say(f"{place}: {state.outcome.exception()}. Trying again in {state.upcoming_sleep:g} s")

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TransientError),
        stop=tenacity.stop_after_attempt(len(WAITS) + 1),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, WAITS)),
        before_sleep=announce,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except TransientError as error:
        raise DataError(
            f"{place}: {error}, at each of {len(WAITS) + 1} attempts. Nothing was published and nothing is lost. "
            "Check the server and its address; the next run catches up."
        ) from None
