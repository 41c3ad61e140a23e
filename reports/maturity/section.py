"""Which outcomes count."""

from empath_audit.analyses.maturity.account import OutcomeAccount
from empath_audit.analyses.maturity.definitions import METRICS
from empath_audit.prose import counted
from empath_audit.reports.blocks import Block, Section, Text, grid, listing
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.maturity.findings import KEY, on_pending

_MOST_GROUPS = 12


def section(evidence: Evidence) -> Section | None:
    design, figures, account = evidence.design, evidence.figures, evidence.detail(OutcomeAccount)
    blocks: list[Block] = []
    if design.outcomes_pending:
        blocks.append(Text(on_pending(evidence), caution=True))
    if design.matures_after:
        end = account.log_end
        dates = f" That was on {end.latest}, so these are the cases through {end.mature_through}." if end else ""
        blocks.append(
            Text(
                f"Outcomes count only for cases decided at least {counted(design.matures_after, 'day')} before the "
                f"log's latest decision.{dates} Younger cases count in every figure that needs no outcome."
            )
        )
    if account.doubted:
        blocks.append(Text(account.on_strays(), caution=True))
    if overall := [own for own in figures.present(METRICS, design.leading_subject) if own.status != "withheld"]:
        counts = {"outcomes_too_young": account.too_young, "outcomes_unobservable": account.unobservable}
        rows = [
            (own, f"Set aside: {counts[own.metric]:,}. {own.reading}") if own.metric in counts else own
            for own in overall
        ]
        blocks.append(listing("Outcomes that count, and those set aside", rows))
    if overall and design.matures_after and design.attributes:
        wanted = [(own.metric, own.subject) for own in overall[:2]]
        by_group, notes = figures.of_large_groups(wanted, _MOST_GROUPS, figures.sizes)
        blocks.append(grid("By group", ["Group", *(own.title for own in overall[:2])], by_group, *notes))
    return Section(KEY, "Which outcomes count", blocks) if blocks else None
