"""The front page of the output folder. Like a report, it needs no script or network, and reads no clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from empath_audit.errors import DataError
from empath_audit.monitoring.notices import Notice, topics
from empath_audit.monitoring.published import PublishedAnswer, RevisionFolder, leading_period
from empath_audit.monitoring.revealed import RevealedBreach
from empath_audit.prose import quoted
from empath_audit.reports.html import environment
from empath_audit.reports.trends.section import blocks
from empath_audit.settings.model import Settings
from empath_audit.version import __version__

DAYS_DRAWN = 366


@dataclass(frozen=True)
class Listed:
    period: str
    kind: str
    revisions: tuple[str, ...]  # its folders, the latest last
    decisions: int
    breaches: int
    limited: int  # figures that were held against a limit


def render_index(
    settings: Settings,
    periods: Sequence[Listed],
    alerts: Sequence[Notice],
    revealed: Sequence[RevealedBreach],
    daily: pl.DataFrame,
    detectable: Sequence[str] = (),
) -> str:
    """`periods` come newest first, and `alerts` are the open ones."""
    latest = {listed.period: listed.revisions[-1] for listed in periods}
    leading = leading_period(latest.items())
    shown = RevisionFolder(settings.resolve(settings.output), leading, latest[leading]) if leading else None
    answers, fault = answers_of(shown) if shown else (None, "")
    recent = daily.filter(pl.col("day") > pl.max("day") - timedelta(DAYS_DRAWN))
    positive = quoted(settings.positive_name or "")
    page = environment().get_template("index.html.jinja")
    return page.render(
        system=settings.system,
        synthetic=settings.synthetic,
        timezone=settings.timezone,
        version=__version__,
        last_day=daily["day"].max(),
        periods=periods,
        shown=shown,
        answers=answers,
        fault=fault,
        alerts=topics(alerts),
        detectable=detectable,
        revealed=revealed,
        trends=blocks(
            recent,
            positive,
            settings.min_group,
            automatic=bool(settings.automatic),
            selective=False if settings.labelled else None,
        )
        if recent.height
        else [],
    )


def answers_of(folder: RevisionFolder) -> tuple[list[PublishedAnswer] | None, str]:
    """The four answers, or else what is wrong with the folder, if anything is."""
    try:
        return folder.first_page(), ""
    except DataError as error:
        return None, str(error)
