"""Which cases no person saw, and people beside the model on the others."""

from empath_audit.metrics.design import FINAL
from empath_audit.reports.blocks import Block, Chart, Section, Table, Text, grid, listing
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Wanted

TITLE = "Cases that no person saw"
MOST_GROUPS = 12
MOST_DRAWN = 16

_SHARES = {"automatic_share": "Seen by no person", "unreviewed_unfavourable_share": "Refused with no person involved"}


def section(evidence: Evidence) -> Section | None:
    figures = evidence.figures
    if not figures.has("automatic_share", FINAL):
        return None
    overall = [*figures.present(_SHARES, FINAL), *figures.present(["review_effect"], "pair")]
    blocks: list[Block] = [Text(_opening(evidence)), listing("All cases", overall)]
    shares = [(figure.metric, FINAL) for figure in overall if figure.metric in _SHARES]
    rows, cut = figures.of_large_groups(shares, MOST_GROUPS, figures.sizes)
    if rows:
        columns = ["Group", *(_SHARES[metric] for metric, _ in shares)]
        blocks.append(grid("As a share of each group's cases", columns, rows, *cut))
    if figures.has("referred_favourable_rate", "model"):
        blocks.append(_on_referred(evidence))
    return Section("referral", TITLE, blocks)


def _opening(evidence: Evidence) -> str:
    if not evidence.design.automatic:
        return "A case counts as seen by no person if it entered the funnel and no stage by people decided it."
    final = "the funnel's" if evidence.design.stages else "the person's where there is one, and otherwise the model's"
    return (
        "People saw only the cases that were referred to them, so every figure on people, and every comparison of "
        f"them with the model, is on referred cases only. The final decision is {final}."
    )


def _on_referred(evidence: Evidence) -> Chart | Table:
    figures = evidence.figures
    wanted: Wanted = [("referred_favourable_rate", subject) for subject in ("human", "model")]
    groups, cut = figures.of_large_groups(wanted, MOST_GROUPS, figures.sizes)
    rows = [("Everyone", [figures.get(*own) for own in wanted]), *groups]
    caption = f"Chose {evidence.favourable}, on referred cases"
    table = grid(caption, ["Group", "People", "Model"], rows, *cut)
    if not groups or not any(figure.known for _, row in groups for figure in row):
        return table
    # The first rows, and every later one that is in breach.
    drawn = [
        (label, row)
        for place, (label, row) in enumerate(groups)
        if place < MOST_DRAWN or row[0].group in figures.in_breach(row[0].attribute or "")
    ]
    undrawn = ["The table has further groups."] * (len(drawn) < len(groups))
    return Chart(
        "People and the model on the same cases",
        " ".join([f"How often each chose {evidence.favourable} on the referred cases.", *undrawn, *cut]),
        "Both decided the same cases. If only people show a gap between groups, it arose in review, from what they "
        "knew or from how they judged it.",
        "Where people stand apart from the model for one group, read a sample of its referred cases.",
        [interval_panel(caption, drawn)],
        [table],
    )
