"""Cuts of the score that would treat groups more equally."""

from math import ceil

from empath_audit.analyses.thresholds import wording
from empath_audit.analyses.thresholds.study import Estimate, Option, Study
from empath_audit.prose import amount, capital, counted, plain
from empath_audit.reports.blocks import Block, Cell, Chart, Omission, Section, Table, Text, number, words
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.thresholds.charts import panels

TITLE = "Fairer thresholds"
_MOST_ROWS = 12
_ERROR_RATES = {"tpr": "True positive rate", "fpr": "False positive rate"}
_NAMES = {"current": "Logged decisions", "single": "Best single cut", "per_group": "Per-group cuts"}


def section(evidence: Evidence) -> Section | None:
    if (study := evidence.results.detail(Study)) is None:
        return None
    warnings = [Text(warning, caution=True) for warning in (*study.warnings, *wording.narrowly_met(study))]
    if not study.options:
        return Section("thresholds", TITLE, [Omission("a threshold proposal", study.sentence), *warnings])
    blocks: list[Block] = [Text(study.sentence), *warnings, *tables(study)]
    if drawn := panels(study):
        chart = Chart(
            "The trade-off",
            "Every single cut (the line), the logged decisions and the best cuts, on the held-out cases.",
            f"Points to the {'right' if study.by_ratio else 'left'} of the dashed line meet the constraint. The cuts "
            "were chosen on other cases, so they may land beyond it. Extreme cuts look equal by deciding little.",
            "Nothing here changes a live system. Weigh any loss of accuracy against the gain before you approve a cut."
            if study.advised
            else "No cut is recommended. If groups differ in what the score measures, no single cut can close the gap "
            "without more errors.",
            drawn,
            [_curve(study)],
        )
        blocks.append(chart)
    return Section("thresholds", TITLE, blocks)


def tables(study: Study) -> list[Table]:
    assert study.single is not None
    unit, options = "number" if study.by_ratio else "points", study.options.values()
    in_points = " (points)" * (not study.by_ratio)
    measured = capital(wording.measured(study))
    rows = [
        [words("Cut"), *(_cut(study, name) for name in study.options)],
        [words(f"Constraint, on the cases used to choose{in_points}"), *(_when_choosing(own, unit) for own in options)],
        *(
            [
                words(f"{measured}, {name}{in_points}", *["outside the constraint"] * (name not in study.across)),
                *(_estimate(own.disparities[name], unit) for own in options),
            ]
            for name in study.options["single"].disparities
        ),
        [words("Accuracy"), *(_estimate(own.accuracy, "share") for own in options)],
    ]
    if "current" in study.options:
        changes = (_estimate(own.accuracy_change, "points") if own.accuracy_change else Cell("") for own in options)
        rows.append([words("Change in accuracy (points)"), *changes])
    if wording.priced(study):
        rows.append([words("Cost per case"), *(number(own.cost, "number") for own in options)])
    rows.append([words("Positive decisions"), *(number(own.positive_share, "share") for own in options)])
    columns = [_NAMES[name] + _standing(study, name) for name in study.options]
    held_out = f"from {study.later_from} on" if study.later_from else "drawn at random"
    caption = f"On {study.later_cases:,} held-out cases, {held_out}, with 95% intervals"
    found = [Table(caption, ["Figure", *columns], rows, [_method(study)])]
    found += [_by_group(study)] if study.group_rates else []
    if study.per_group:
        cuts = [
            [words(group), Cell(plain(cut), ("the single cut",) * (group in study.on_single))]
            for group, cut in study.per_group.items()
        ]
        found.append(
            Table(f"Per-group cuts by {study.attribute} (not advised)", ["Group", "Positive at or above"], cuts)
        )
    return found


def _by_group(study: Study) -> Table:
    names = {"selection_rate": f"{'Favourable' if study.by_ratio else 'Positive'} decisions"} | _ERROR_RATES
    rows = [
        [
            words(own.group, f"{own.attribute}, {counted(own.cases, 'case')}"),
            words(names[own.rate]),
            *(_estimate(own.options[name], "share") for name in study.options),
        ]
        for own in study.group_rates
    ]
    columns = ["Group", "Rate", *(_NAMES[name] + _standing(study, name) for name in study.options)]
    return Table("Each group's rates before and after, on the held-out cases, with 95% intervals", columns, rows)


def _standing(study: Study, name: str) -> str:
    if name == "single" and study.advised:
        return " (recommended)"
    option = study.options[name]
    kept = option.meets and not ((held_out := study.worst(option)) and not study.keeps(held_out.value))
    said = ["not advised"] * (name == "per_group") + ["misses the constraint"] * (name != "current" and not kept)
    return f" ({'; '.join(said)})" if said else ""


def _method(study: Study) -> str:
    aim = "the fewest errors"
    if wording.priced(study):
        costs = [plain(study.costs[error]) for error in ("false_positive", "false_negative")]
        aim = f"the least cost, at {costs[0]} for a false positive and {costs[1]} for a false negative,"
    return (
        f"The cuts were chosen on {study.earlier_cases:,} {'earlier' if study.later_from else 'other'} cases with an "
        f"outcome, for {aim} such that {wording.constraint(study)}. A score at or above a cut is positive. These are "
        "the model's decisions, before any person reviews them."
    )


def _cut(study: Study, name: str) -> Cell:
    assert study.single is not None
    return Cell({"current": "as logged", "single": plain(study.single), "per_group": "see below"}[name])


def _when_choosing(option: Option, unit: str) -> Cell:
    value = () if option.earlier_disparity is None else (amount(option.earlier_disparity, unit),)
    return Cell("met" if option.meets else "not met", value)


def _estimate(own: Estimate | None, unit: str) -> Cell:
    if own is None:
        return Cell("undefined", ("too few cases",), "undefined")
    return number(own.value, unit, f"{amount(own.low, unit)} to {amount(own.high, unit)}")


def _curve(study: Study) -> Table:
    every = ceil(len(study.curve) / _MOST_ROWS)
    rows = [
        [words(plain(cut)), Cell(wording.disparity(study, gap)), number(accuracy, "share"), number(cost, "number")]
        for place, (cut, accuracy, cost, gap) in enumerate(study.curve)
        if place % every == 0 or cut == study.single
    ]
    caption = "Every single cut" if every == 1 else f"One in {every} of the single cuts, and the best"
    return Table(caption, ["Cut", capital(wording.measured(study)), "Accuracy", "Cost per case"], rows)
