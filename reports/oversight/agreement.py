"""Where people and the model agree."""

from collections import Counter

from empath_audit.prose import quoted
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Table, count, listing, words
from empath_audit.reports.blocks.omissions import lacking, no_rows, withheld
from empath_audit.reports.charts.heatmap import Tile, heatmap
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.oversight import score_bands
from empath_audit.reports.referred import referred_only
from empath_audit.reports.weights import unweighted

MOST_CLASSES = 10


def section(evidence: Evidence) -> Section:
    what = "agreement between people and the model"
    blocks: list[Block]
    if omission := lacking(evidence, what, "human", "model"):
        blocks = [omission]
    elif evidence.figures.get("agreement", "pair").status == "withheld":
        blocks = [withheld(what)]
    elif evidence.design.reweights("human") and not (agreement := evidence.figures.get("agreement", "pair")).known:
        blocks = [Omission(what, agreement.reason or "")]
    elif (evidence.design.weighted or evidence.design.reweights("human")) and evidence.figures.get(
        "agreement", "pair"
    ).n:
        counts = "the table of decisions" + ", and agreement by score band" * evidence.design.has("score")
        blocks = [*referred_only(evidence), _figures(evidence), unweighted(evidence, counts)]
    elif not evidence.results.decision_table["n"].sum():
        blocks = [
            withheld(what) if evidence.content.protected else no_rows(what, "both a human decision and the model's")
        ]
    else:
        blocks = [_decisions(evidence), *([] if evidence.design.ratings else [score_bands.chart(evidence)])]
        blocks = [*referred_only(evidence), *blocks]
    return Section("agreement", "Where they agree", blocks)


def _figures(evidence: Evidence) -> Table:
    did = "labelled otherwise" if evidence.design.labellers else "reversed"
    meanings = {
        "agreement": "The share of cases where both chose the same.",
        "kappa": "Agreement beyond chance: 0 is no more than chance would give, 1 is complete.",
        "override_to_favourable": f"Of the model's {evidence.unfavourable}, the share that people {did}.",
        "override_to_unfavourable": f"Of the model's {evidence.favourable}, the share that people {did}.",
    }
    listed = [(figure, meanings[figure.metric]) for figure in evidence.figures.present(meanings, "pair")]
    return listing("Agreement" + " and reversals" * (not evidence.design.labellers), listed)


def _decisions(evidence: Evidence) -> Chart:
    counts = {(human, model): n for human, model, n in evidence.results.decision_table.rows()}
    use: Counter[str] = Counter()
    for (human, model), n in counts.items():
        use.update({human: n or 0})
        use.update({model: n or 0})
    commonest = {name for name, _ in use.most_common(MOST_CLASSES)}
    classes = [name for name in evidence.design.classes if name in commonest]
    cells = [(human, [counts.get((human, model), 0) for model in classes]) for human in classes]
    most = max(n or 0 for n in counts.values())
    tiles = [(human, [Tile(count(n).text, n / most if n else None) for n in row]) for human, row in cells]
    cut = [f"The {len(classes)} commonest of {len(use):,} classes are shown."] * (len(classes) < len(use))

    figures = evidence.figures
    alt = f"Heatmap of people's decisions by the model's. Agreement is {figures.get('agreement', 'pair').stated}."
    panels = [heatmap("Number of decisions", alt, ("The model chose", classes), "People chose", tiles)]
    if figures.has("override_to_favourable", "pair"):
        better, worse = evidence.favourable, evidence.unfavourable
        overrides = [
            (f"From {worse} to {better}", [figures.get("override_to_favourable", "pair")]),
            (f"From {better} to {worse}", [figures.get("override_to_unfavourable", "pair")]),
        ]
        did = "differed from" if evidence.design.labellers else "reversed"
        panels.append(interval_panel(f"How often people {did} the model's decision", overrides))
    return Chart(
        "Decision by decision",
        " ".join(["What people chose, against what the model chose for the same case.", *cut]),
        "The diagonal from top left to bottom right is agreement; every other cell is a disagreement. Darker cells "
        "hold more cases. Agreement is not accuracy: both can be wrong together.",
        "If disagreements run mostly one way, ask why."
        + " If there are almost none, check that people really review." * (not evidence.design.labellers),
        panels,
        [
            Table(
                "Decisions of people and the model",
                ["People chose", *(f"Model chose {quoted(name)}" for name in classes)],
                [[words(human), *map(count, row)] for human, row in cells],
                cut,
                dense=len(classes) > 4,
            ),
            _figures(evidence),
        ],
    )
