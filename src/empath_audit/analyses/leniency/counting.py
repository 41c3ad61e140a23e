"""Decides whether a log is one to test, and counts its cases by each feature."""

from collections.abc import Iterator
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.analyses.leniency import record
from empath_audit.analyses.leniency.examine import BANDS, FEWEST_LABELS, FeatureCases
from empath_audit.analyses.leniency.trend import JudgedCells
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.design import Design, can_be_judged, reference_role
from empath_audit.metrics.selection import observe
from empath_audit.text import fold_name
from empath_audit.warehouse.window.features import Feature

#: With more labels than this and no `labelled`, the pattern search has enough to go on.
MOST_LABELS = 2_000
TEXT_LENGTH = "words in the text"


@dataclass(frozen=True)
class ByFeature:
    counted: tuple[FeatureCases, ...] = ()
    unread: tuple[str, ...] = ()
    left_out: str = ""


def passes_of(design: Design) -> tuple[int, ...]:
    """The classes that a lenient judge chooses too often."""
    if design.favourables or design.positive is not None:
        return design.favourables or (design.positive or 0,)
    return (1,) if len(design.classes) == 2 else ()


def count_by_feature(window: Counting) -> ByFeature | None:
    design, reference = window.design, reference_role(window.design.raters)
    if not can_be_judged(design.raters) or not (design.labelled or _has_few_labels(window, reference)):
        return None
    variables = _variables(window)
    if reason := _left_out(window, reference, any_variable=bool(variables)):
        return ByFeature(left_out=reason) if design.labelled else None
    readable = {column: own for column, own in variables.items() if own.value}
    sql.execute(
        window.con,
        "leniency/cases",
        columns=list(readable),
        rated=bool(design.ratings),
        reference=reference,
        passes=passes_of(design),
        repeats=design.cases_repeat,
        labelled_only=not design.labelled,
        by_model=design.by_model,
        lead=_lead(design) if design.by_model else None,
    )
    counted = [one for index, own in enumerate(readable.values()) for one in _count(window, f"v{index}", own)]
    window.con.execute("drop table _judged")
    return ByFeature(tuple(counted), tuple(own.name for own in variables.values() if not own.value))


def _has_few_labels(window: Counting, reference: str) -> bool:
    """A model with a score is most likely built on the features, so a trend would only restate its rule."""
    design = window.design
    if not window.features or "model" in design.scores or design.automatic or design.stages or design.matures_after:
        return False
    [(labels,)] = sql.fetch(window.con, "leniency/labels", rated=bool(design.ratings), reference=reference)
    return bool(FEWEST_LABELS <= labels <= MOST_LABELS)


def _left_out(window: Counting, reference: str, *, any_variable: bool) -> str:
    design = window.design
    reasons = {
        record.NO_SCOPE: not window.settings.scope.allows("patterns"),
        record.NO_FEATURES: not any_variable,
        record.SELECTIVE: reference == "outcome"
        and (design.unripe or observe(design, window.counts.decisions).selection),
        record.NO_SIDE: not (design.ratings or passes_of(design)),
        record.NO_LEAD: design.ratings and design.by_model and not _lead(design),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _variables(window: Counting) -> dict[str, Feature]:
    """By column. Of two with one name, the feature is kept."""
    found = [(f"f{index}", own) for index, own in enumerate(window.features)]
    if window.design.labelled:
        found += [(f"x{index}", own) for index, own in enumerate(window.factors)]
        rows = window.con.table("_rated" if window.design.ratings else "judgements")
        if window.design.tone is not None and "tone_words" in rows.columns:
            found.append(("tone_words", Feature(TEXT_LENGTH, "tone_words")))
    first = {fold_name(own.name): column for column, own in reversed(found)}
    return {column: own for column, own in found if column in first.values()}


def _lead(design: Design) -> tuple[int, float] | None:
    """The construct, and the cut-off, on each side of which labels were drawn."""
    constructs = design.ratings.constructs if design.ratings else ()
    screened = [(index, own.cutoff) for index, own in enumerate(constructs) if own.cutoff is not None]
    totals = [own for own in screened if constructs[own[0]].is_total]
    return next((found[0] for found in (screened, totals) if len(found) == 1), None)


def _count(window: Counting, column: str, feature: Feature) -> Iterator[FeatureCases]:
    table = sql.select(window.con, "leniency/cells", column=column, bands=None if feature.categories else BANDS)
    ratings = window.design.ratings
    for index, construct in enumerate(ratings.constructs if ratings else [None]):
        rows = table.filter(construct=index)
        cells = JudgedCells(*(rows[name].to_numpy() for name in ("band", "pool", "judge", "level", "truth", "n")))
        yield FeatureCases(
            feature.name, cells, rows["least"].to_numpy(), rows["most"].to_numpy(), feature.categories, construct
        )
