"""A model judge's log: its verdict on every row, and a label on a few."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import chdtrc

from empath_audit.cli.init import words as w
from empath_audit.cli.init.deciders import AGREES, are_raters, may_decide, side
from empath_audit.cli.init.lines import decide
from empath_audit.cli.init.profiles import Profile, agreement
from empath_audit.cli.init.proposal import ProposedSettings

#: The shares of rows with a label, up to which the names can tell of a sample, and up to which the blanks alone can.
_SOME, _FEW = 0.5, 0.1
_BY_CHANCE = 0.001
_RATING_BANDS = 4


def _share(column: Profile) -> float:
    return column.filled / len(column.cells)


def take_judge(found: ProposedSettings) -> None:
    """A `judge` may be a person. It is a model where it agrees with a `human`, or with labels that few rows have."""
    if found.constructs:
        return
    usable = [column for column in found.columns if may_decide(column) and not column.has(w.INITIAL | w.WORK)]
    labels = [
        column
        for column in usable
        if not column.has(w.JUDGES | w.MODEL)
        and (column.has({"human"}) or (_share(column) <= _SOME and (side(column) == "human" or column.has(w.LABELS))))
    ]

    def agree(one: Profile, other: Profile) -> bool:
        return one.graded == other.graded and agreement(one, other) >= AGREES

    if "score" not in found.roles or found.roles["score"].has(w.JUDGES):
        found.take(
            "model", lambda c: c.has(w.JUDGES) and _share(c) > _SOME and any(agree(c, o) for o in labels), among=usable
        )
    if (model := found.roles.get("model")) and model.has(w.JUDGES):
        labels = [column for column in labels if agree(model, column)]
        if not found.roles.keys() & {"human", "outcome"} and are_raters(labels, w.LABELS):  # `label_1`, `label_2`
            found.raters, found.roles["human"] = labels, labels[0]
        found.take("outcome", lambda c: c.has(w.TRUTH) and side(c) is None, among=labels)
        found.take("human", lambda c: side(c) == "human", lambda c: not c.has(w.TRUTH), among=labels)


def _sampled(found: ProposedSettings) -> tuple[Profile, list[Profile]] | None:
    """The model's column and those of the reference, if most rows have only the first."""
    roles = next(iter(found.constructs.values()), found.roles)
    model = roles.get("model")
    labels = [roles["outcome"]] if "outcome" in roles else found.raters or list(filter(None, [roles.get("human")]))
    if model and labels and _share(model) > _SOME >= max(map(_share, labels)):
        return model, labels
    return None


def is_judges_log(found: ProposedSettings) -> bool:
    sampled = _sampled(found)
    return sampled is not None and (sampled[0].has(w.JUDGES) or sampled[1][0].has(w.LABELS))


def may_sway(found: ProposedSettings) -> list[Profile]:
    """Lengths and positions, which are features however closely the judge follows them."""
    return [
        column
        for column in (found.free if is_judges_log(found) else ())
        if column.distinct > 1
        and not column.has(w.ID | w.REASONS | w.JUDGES | w.PEOPLE | {"explanation", "reasoning"})
        and ((column.has(w.LENGTHS) and column.numbers is not None) or (column.has(w.POSITIONS) and column.labels))
    ]


def labelled_lines(found: ProposedSettings) -> Iterator[str]:
    if (sampled := _sampled(found)) is None:
        return
    model, labels = sampled
    if not (is_judges_log(found) or (_share(labels[0]) <= _FEW and "outcome" not in found.roles)):
        return
    verdicts = model.cells
    if model.graded and model.numbers is not None:
        verdicts = model.numbers.rank("min") * _RATING_BANDS // (model.filled + 1)
    has_label = pl.DataFrame({own.name: own.cells for own in labels}).select(pl.any_horizontal(pl.all().is_not_null()))
    rows = pl.DataFrame({"verdict": verdicts, "labelled": has_label.to_series()}).drop_nulls()
    cases, seen = rows.group_by("verdict").agg(pl.len(), pl.sum("labelled")).drop("verdict").to_numpy().T.astype(float)
    rate = seen.sum() / cases.sum()
    if not 0 < rate < 1:
        return
    unlike = (
        chdtrc(max(len(cases) - 1, 1), np.sum((seen - rate * cases) ** 2 / (cases * rate * (1 - rate)))) < _BY_CHANCE
    )
    counted = f"{seen.sum():,.0f} of {cases.sum():,.0f} rows read have a label"
    if not unlike:
        value, said = "random", "and the model's verdicts on them are like the rest. Set it if chance alone chose them"
    elif seen.min() == 0:
        value, said = "HOW", "but none for one of the model's verdicts. Label some of those, then set `by_model`"
    else:
        value = "by_model"
        said = "and the model's verdicts on them are unlike the rest. Set it if they were drawn at random within each "
        said += "side of the scale's `cutoff`" if found.ratings else "verdict"
    yield decide(
        f"# labelled: {value}", f"{counted}, {said}; never for hand-picked cases (docs/how-to/model-judges.md)"
    )
