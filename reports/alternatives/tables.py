"""The record of a search, as tables."""

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.record import BeforeAfter, LoggedInput, SearchRecord, Tried
from empath_audit.analyses.alternatives.stand_ins import PROXY
from empath_audit.prose import amount, capital, listed
from empath_audit.reports.blocks import Cell, Table, count, number, unbroken, words


def of_test(record: SearchRecord) -> list[Table]:
    if (tested := record.tested) is None:
        return []
    test = record.parts[-1]
    rows = [
        [words(f"Lowest impact ratio, {record.attribute}"), *_cells(tested.ratio, "number")],
        [words("Accuracy"), *_cells(tested.accuracy, "share")],
        [words("Approval rate"), number(test.approval_rate, "share"), number(tested.approval_rate, "share"), Cell("")],
    ]
    groups = [
        [
            words(f"{own.attribute}: {own.group}", *["clearly worse off"] * own.worse),
            count(own.cases),
            number(own.rate_before, "share"),
            number(own.rate_after, "share"),
            *_cells(own.ratio, "number"),
        ]
        for own in record.groups
    ]
    columns = ["Group", "Cases", "Approved by the model", "By the candidate", "Ratio before", "Ratio after", "Change"]
    return [
        Table(f"The test: {tested.name}", ["Figure", "Model", "Candidate", "Change (95% interval)"], rows),
        Table("Each group, on the test cases", columns, groups, dense=True),
    ]


def of_candidates(record: SearchRecord) -> Table:
    first, chosen = record.candidates[0], record.tested.name if record.tested else None
    logged = (record.parts[1].approval_rate, first.ratio.before, first.accuracy.before)
    rows = [[words("The model, as logged"), *_figures(*logged), words("")]]
    rows += [
        [words(own.name), *_figures(own.approval_rate, own.ratio.after, own.accuracy.after), _standing(own, chosen)]
        for own in record.candidates
    ]
    columns = ["Candidate", "Approval rate", "Impact ratio", "Accuracy", "Standing"]
    notes = ["These figures chose the candidate, so they flatter it. Only the test shows a gain."]
    notes += ["A higher penalty fits the groups' mean scores closer together."] * ("refit" in record.families)
    return Table("Every candidate, on the cases used to choose", columns, rows, notes)


def of_inputs(record: SearchRecord) -> list[Table]:
    rows = [
        [words(own.name, own.role), Cell("") if own.auc is None else number(own.auc, "number"), words(_use(own))]
        for own in sorted(record.inputs, key=lambda own: -(own.auc or 0))
    ]
    note = (
        f"The AUC says how well the input alone tells the groups of {record.attribute} apart: 0.5 is not at all, and "
        f"1 is fully. From {PROXY} it counts as a proxy. A proxy may still be a legitimate factor."
    )
    caption = f"Which inputs stand in for {record.attribute}"
    return [Table(caption, ["Input", "AUC", "In the search"], rows, [note])] * bool(rows)


def of_parts(record: SearchRecord) -> Table:
    rows = [
        [
            words(f"To {own.purpose}"),
            count(own.cases),
            count(own.outcomes),
            words(f"{own.first_day} to {own.last_day}" if record.by_time else "drawn at random"),
        ]
        for own in record.parts
    ]
    return Table("How the cases were split", ["Part", "Cases", "With an outcome", "Days"], rows)


def _cells(shift: BeforeAfter, unit: str) -> list[Cell]:
    of_change = "points" if unit == "share" else unit
    change = "+" * (shift.change > 0) + amount(shift.change, of_change) + " points" * (unit == "share")
    return [
        number(shift.before, unit),
        number(shift.after, unit),
        Cell(change, (unbroken(wording.interval(shift, of_change)),)),
    ]


def _figures(rate: float, ratio: float, accuracy: float) -> list[Cell]:
    return [number(rate, "share"), number(ratio, "number"), number(accuracy, "share")]


def _standing(own: Tried, chosen: str | None) -> Cell:
    missed = capital(listed([wording.MISSES[miss] for miss in own.misses], most=len(wording.MISSES)))
    return words("Chosen for the test" if own.name == chosen else missed or "Meets the criteria")


def _use(own: LoggedInput) -> str:
    return f"Left out: {own.left_out}" if own.left_out else "A proxy" if own.proxy else "Used"
