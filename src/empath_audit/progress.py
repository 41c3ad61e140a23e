"""Progress and warnings. The command line shows these lines; a program sees them as ordinary log records."""

import logging
from functools import cache

logger = logging.getLogger("empath_audit")


def say(message: str) -> None:
    logger.info(message)


@cache
def warn_once(message: str) -> None:
    logger.warning(message)
