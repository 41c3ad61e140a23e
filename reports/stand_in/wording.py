"""What the findings and the section on standing in share."""

from empath_audit.analyses.stand_in.analysis import NOT_RANDOM, TOO_FEW, WIN_RATE, StandIn, has_both_sides
from empath_audit.prose import plain
from empath_audit.reports.blocks import Omission
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, Figures

KEY = "stand_in"
WHAT = "the alternative annotator test"
NO_OVERSIGHT = "The test is about labelling data. It is no ground for removing a person's review of a decision."
DECLARE = (
    "Set `stand_in_margin` before you see the labels: 0.2 for experts, 0.15 for skilled labellers, 0.1 for a crowd."
)


def margin_of(found: StandIn) -> str:
    return f"a margin of {plain(found.margin)}" + " (the default, since none was declared)" * (not found.declared)


def is_asked(evidence: Evidence) -> bool:
    """Whether the settings show that the model is a judge, and not a party to decisions that people review."""
    return bool(evidence.design.labelled) or evidence.detail(StandIn).declared


def agreement(evidence: Evidence, figures: Figures) -> tuple[Figure, Figure]:
    """Beyond chance: among people, and between the model and a person."""
    among, with_model = (
        ("inter_rater_kappa", "weighted_kappa") if evidence.design.ratings else ("krippendorff_alpha", "kappa")
    )
    return figures.get(among, "human"), figures.get(with_model, "pair")


def why_not(evidence: Evidence) -> Omission:
    """For a log in which nothing was tested."""
    if evidence.content.protected and evidence.results.figures.filter(metric=WIN_RATE).height:
        return withheld(WHAT)
    if not has_both_sides(evidence.design):
        remedy = f"Set {evidence.setting('human')} and {evidence.setting('model')}."
        return Omission(WHAT, "It needs people's labels and the model's on the same cases.", remedy)
    if evidence.design.by_model:
        return Omission(
            WHAT, NOT_RANDOM, "Have three people label a random sample, and audit that with `labelled: random`."
        )
    remedy = "Have three people label the same 100 cases or more."
    if not (evidence.design.cases_repeat and evidence.design.has_reviewer):
        remedy += " List a `human` column for each, or set `key: [case_id, reviewer]`."
    return Omission(WHAT, TOO_FEW, remedy)
