"""Estimates every subject's rates for each attribute that is known by probability."""

from dataclasses import dataclass, replace

from empath_audit import sql
from empath_audit.analyses.proxies.estimates import ProxyEstimates, estimate
from empath_audit.analyses.proxies.summary import ProxySummary
from empath_audit.analyses.proxies.sums import SqlSums
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.design import OTHER, ProbableAttribute
from empath_audit.settings.sections.probabilities import rounding_allowance
from empath_audit.text import fold
from empath_audit.warehouse.window.probabilities import CERTAIN


@dataclass(frozen=True)
class ProbableRates:
    summary: ProxySummary
    by_subject: dict[str, ProxyEstimates | None]


def count(window: Counting) -> list[ProbableRates] | None:
    if not window.design.probable:
        return None
    [(heaviest,)] = window.con.sql("select max(weight) from judgements").fetchall()
    try:
        return [_count(window, f"p{index}", own, heaviest) for index, own in enumerate(window.design.probable)]
    finally:
        sql.execute(window.con, "proxies/clean_up")


def _count(window: Counting, prefix: str, attribute: ProbableAttribute, heaviest: float | None) -> ProbableRates:
    con, design = window.con, window.design
    columns = [f"{prefix}_{place}" for place in range(len(attribute.groups))]
    summary = _summary(con, attribute, columns, heaviest)
    by_model = {"model", *(stage.subject for stage in design.stages if stage.by == "model")}
    by_subject = {}
    for subject, decision in design.subjects.items():
        if subject == "human_initial":  # a first opinion takes no effect
            continue
        clusters = [] if subject in by_model else list(window.counts.decisions.profiles)
        sql.execute(
            con,
            "proxies/rows",
            columns=columns,
            area=attribute.by_area and f"{prefix}_area",
            remainder=OTHER in summary.groups,
            decision=decision,
            favourable=design.favourables,
            heaviest=heaviest,
            clusters=clusters,
            once_per_case=design.cases_repeat and subject in by_model,
            certain=CERTAIN,
        )
        by_subject[subject] = estimate(SqlSums(con, len(summary.groups), bool(heaviest), attribute.by_area, clusters))
    if fullest := max(filter(None, by_subject.values()), key=lambda own: own.rows, default=None):
        summary = replace(summary, areas=fullest.areas, pooled_share=fullest.pooled_rows / fullest.rows)
    return ProbableRates(summary, by_subject)


def _summary(
    con: sql.Connection, attribute: ProbableAttribute, columns: list[str], heaviest: float | None
) -> ProxySummary:
    """A remainder is a group unless rounding explains it in every row."""
    params = {"certain": CERTAIN, "least": CERTAIN * (1 - rounding_allowance(len(columns)))}
    params |= {"heaviest": heaviest} if heaviest else {}
    [(rows, blank, short, zero, masses)] = sql.fetch(
        con, "proxies/census", params, columns=columns, weighted=bool(heaviest)
    )
    several = len(columns) > 1
    groups = attribute.groups + (OTHER,) * (short > 0 or not several)
    largest = min(groups, key=lambda group: (-masses[groups.index(group)], group))
    reference = next((group for group in groups if fold(group) == fold(attribute.reference or "")), largest)
    return ProxySummary(attribute.name, groups, reference, rows, blank, zero if several and zero == short else 0)
