"""A period's published figures, for everyone, across an attribute's groups, or for one group."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from empath_audit.analyses.by_texts import ORIGIN, PLAIN_SUBJECT
from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.bundles.bundle import MANIFEST
from empath_audit.dashboard.pages import chosen_period, folder_of, page, settings_of
from empath_audit.dashboard.revisions import REPLACED, files_of
from empath_audit.dashboard.trends import trends
from empath_audit.metrics.design import FEATURE_PREFIX, TRACE_PREFIX
from empath_audit.metrics.results import with_todays_columns
from empath_audit.monitoring.status import read_status
from empath_audit.reports.blocks import Cell, Table, cell, listing, notes, words
from empath_audit.reports.evidence import LABELS, ON_TEXTS
from empath_audit.reports.figures import Figure, read_figures

MOST_GROUPS = 100  # of one attribute, the largest


Choice = tuple[str | None, str | None]  # an attribute and a group, as in metrics.csv


def show(request: Request) -> Response:
    settings = settings_of(request)
    periods = read_status(settings)["periods"]
    if (period := chosen_period(request, periods)) is None:
        return page(request, "figures", period=None)
    files = files_of(settings, folder_of(period))
    if not {"metrics.parquet", MANIFEST} <= files.keys():
        raise HTTPException(404, REPLACED)
    table = with_todays_columns(pl.read_parquet(files["metrics.parquet"].read_bytes()))
    for prefix in (TRACE_PREFIX, FEATURE_PREFIX):  # bands are no groups
        table = table.filter(~pl.col("attribute").fill_null("").str.starts_with(prefix))
    design = json.loads(files[MANIFEST].read_bytes())["design"]  # as published, whatever the settings say now
    attribute, group = choice = _parsed(request.query_params.get("group", ""))
    rows = table.filter(pl.col("attribute").eq_missing(attribute), pl.col("group").eq_missing(group))
    rows = rows.filter(pl.col("metric").is_in(list(DEFINITIONS)))
    limits = LimitBook.of_manifest(design)
    parts = rows.filter(pl.col("stratum").is_null()).with_columns(texts=ORIGIN, subject=PLAIN_SUBJECT)
    parts = parts.sort("texts", nulls_last=True, maintain_order=True)  # people's texts first
    tables = [
        replace(block, caption=block.caption + ("," + ON_TEXTS[texts] if texts else ""))
        for (texts, construct), own in parts.group_by("texts", "construct", maintain_order=True)
        for block in _tables(read_figures(own, limits), f"{construct}: " if construct else "")
    ]
    rows = rows.filter(ORIGIN.is_null())
    tables += _by_stratum(read_figures(rows.filter(pl.col("stratum").is_not_null(), metric="impact_ratio"), limits))
    return page(
        request,
        "figures",
        periods=periods,
        period=period,
        options=_options(table, choice),
        choice=choice,
        tables=tables,
        positive=None if design["positive"] is None else design["classes"][design["positive"]],
        most_groups=MOST_GROUPS,
        trends=trends(settings, (attribute, group)) if attribute and group and tables else [],
    )


def _parsed(value: str) -> Choice:
    try:
        attribute, group = json.loads(value or "[null, null]")
        if all(name is None or isinstance(name, str) for name in (attribute, group)):
            return attribute, group
    except (ValueError, TypeError):
        pass
    raise HTTPException(404, "There is no such group. Choose one on the page of figures.")


def _options(table: pl.DataFrame, choice: Choice) -> dict[str, list[str | None]]:
    """Each attribute's groups, after None for the figures across them. The choice stays, even if it has no rows."""
    options: dict[str, list[str | None]] = {}
    for (attribute,), rows in table.drop_nulls("attribute").group_by("attribute", maintain_order=True):
        sizes = rows.drop_nulls("group").group_by("group", maintain_order=True).agg(pl.max("n").fill_null(0))
        largest = sizes.filter(pl.col("n").rank("ordinal", descending=True) <= MOST_GROUPS)
        options[attribute] = [None] * rows["group"].has_nulls() + largest["group"].to_list()
    if choice[0] and choice[1] not in options.setdefault(choice[0], []):
        options[choice[0]].append(choice[1])
    return options


def _tables(figures: Sequence[Figure], lead: str) -> Iterator[Table]:
    if own := {(figure.metric, figure.subject): figure for figure in figures if LABELS.get(figure.subject)}:
        present = [subject for _, subject in own]
        subjects = [subject for subject in dict.fromkeys([*LABELS, *present]) if subject in present]
        rows = [
            [
                words(DEFINITIONS[metric].title),
                *(_cell(own.get((metric, subject))) for subject in subjects),
                words(DEFINITIONS[metric].reading),
            ]
            for metric in dict.fromkeys(metric for metric, _ in own)
        ]
        columns = ["Figure", *(LABELS[subject] for subject in subjects), "Meaning"]
        yield Table(f"{lead}Each decider, with 95% intervals", columns, rows, notes(own.values()))
    if pairs := [figure for figure in figures if not LABELS.get(figure.subject)]:
        yield listing(f"{lead}People and model compared", pairs)


def _by_stratum(ratios: Sequence[Figure]) -> list[Table]:
    own = {(figure.stratum or "", figure.subject): figure for figure in ratios}
    strata, subjects = (dict.fromkeys(key[side] for key in own) for side in (0, 1))
    rows = [[words(stratum), *(_cell(own.get((stratum, subject))) for subject in subjects)] for stratum in strata]
    columns = ["Stratum", *(LABELS[subject] for subject in subjects)]
    return [Table("Impact ratio in each stratum, with 95% intervals", columns, rows, notes(ratios))] if own else []


def _cell(figure: Figure | None) -> Cell:
    if figure is None:
        return Cell("")
    ends = {"highest": figure.high_group, "lowest": figure.low_group} if figure.group is None else {}
    return cell(figure, *(f"{end}: {group}" for end, group in ends.items() if group))
