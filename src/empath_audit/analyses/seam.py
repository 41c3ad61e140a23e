"""What an analysis declares, and what it is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Literal, TypeVar

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.definition import Definition
from empath_audit.metrics.design import FINAL, Design, Role
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.formulas import decider_rates
from empath_audit.metrics.rates import Rate, rates_of
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Ints
from empath_audit.warehouse.doubts.pending import Waiting
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.features import Feature

Own = TypeVar("Own")


@dataclass(frozen=True)
class Counting:
    """A window whose rows are in the table `judgements`, with the counts that every analysis shares."""

    con: sql.Connection
    settings: Settings
    design: Design
    counts: Counts
    features: Sequence[Feature] = ()
    dated: bool = False  # some row has a day
    one_off: bool = False
    factors: Sequence[Feature] = ()
    waiting: Waiting = field(default_factory=Waiting, kw_only=True)


class SharedCounts:
    """The decisions and scores of a window, counted once for all analyses."""

    def __init__(self, design: Design, counts: Counts, slicings: Sequence[Groups], *, selective: bool) -> None:
        self.design, self.counts, self.slicings = design, counts, slicings
        self.selective = selective  # whether having an outcome depends on the decision
        self.cells = [Cells(groups, counts.decisions) for groups in slicings]


class Breakdown:
    """The shared counts of everyone, or of the groups of one attribute or pair of attributes."""

    def __init__(self, shared: SharedCounts, cells: Cells) -> None:
        self.shared, self.design, self.cells, self.groups = shared, shared.design, cells, cells.groups

    @cached_property
    def rates(self) -> dict[str, dict[str, Rate]]:
        """Each subject's rates by name."""
        design, found = self.design, {}
        for subject in design.subjects:
            cells, decision = self.decisions(subject)
            outcome = cells["outcome"] if design.has_outcome else None
            wanted = decider_rates(decision, outcome, design.positive, design.favourables)
            found[subject] = rates_of(design, cells, wanted)
        return found

    def decisions(self, subject: str) -> tuple[Cells, Ints]:
        """The cells that count a subject's decisions, and the class of each. The model's count each case once."""
        counts = self.shared.counts
        if subject in counts.funnel:
            cells = Cells(self.groups, counts.funnel[subject])
            return cells, cells["decision"]
        cells = Cells(self.groups, counts.model_decisions) if subject == "model" else self.cells
        if subject == FINAL:
            return cells, np.where(cells["human"] >= 0, cells["human"], cells["model"])
        return cells, cells[subject]


@dataclass(frozen=True)
class Derived:
    figures: Iterable[FigureSet] = ()
    detail: object = None  # whatever else its report needs, such as the table behind a chart
    by_construct: Sequence[tuple[str | None, Sequence[FigureSet]]] = ()  # figures on a whole scale of ratings
    doubts: Sequence[Doubt] = ()  # warnings, which are shown beside the figures that they bear on
    counts: pl.DataFrame | None = None  # by name, for its `recount`
    caveats: Sequence[str] = ()  # on how the whole report must be read


@dataclass(frozen=True)
class Recount:
    """How `verify` redoes an analysis's figures from its own counts, which are published as `counts-<name>.csv`."""

    schema: pl.Schema
    #: As if no rows were clustered. The design names its attributes, strata and references, but lists no groups.
    figures: Callable[[Design, pl.DataFrame], Iterable[FigureSet]]


@dataclass(frozen=True)
class Analysis(Generic[Own]):
    """Its queries lie in `sql/<name>/`, and its report in `reports/<name>/`. It has only the steps that it needs."""

    name: str
    metrics: Mapping[str, Definition] = field(default_factory=dict)  # in the order of metrics.csv
    needs: tuple[Role, ...] = ()  # without all of them it is not run
    #: Figures from the shared counts alone. They are also given at each cut-off of ratings, and `verify` redoes them.
    figures: Callable[[Breakdown], Iterable[FigureSet]] | None = None
    #: Fills columns of its own after a load. It is told whether the rows are only staged, as in a one-off audit.
    prepare: Callable[[Warehouse, bool], None] | None = None
    #: Its own counts, or None if there is nothing to count. Only this step reads rows.
    count: Callable[[Counting], Own | None] | None = None
    #: Further figures, and its detail. Without this step, its own counts are its detail.
    derive: Callable[[SharedCounts, Own], Derived] | None = None
    #: The classes of its detail, by the names that snapshots store them under. A name never changes, and a new field
    #: needs a default. A detail that is not named here does not reach exports.
    stored: Mapping[str, type] = field(default_factory=dict)
    #: A file beside metrics.csv, and its bytes from the detail, or None. A period is restated when they change.
    file: tuple[str, Callable[[Own], bytes | None]] | None = None
    recount: Recount | None = None
    #: Every figure of it honours sampling weights (`tally` says how). If not, it is left out of a weighted audit.
    weighted: bool = False
    #: With `labelled: by_model` it is left out, unless it says how it keeps clear of unweighted labels.
    #: "own": it runs once, on all rows, and reads no label or weighs them itself (`label_weight` in `judgements`).
    #: "reweighted": it runs again on the labelled rows as a weighted sample, if it is `weighted`, and each figure that
    #: uses a label is taken from there or else undefined. Its detail is that of all rows, so must use no label.
    by_model: Literal["own", "reweighted"] | None = None
    #: With `text_origin` it runs once, on every text, and not on each origin's too. It then gives no figures.
    all_texts: bool = False

    def suits(self, design: Design) -> bool:
        """Whether it can allow for the way in which the rows, or their labels, were sampled."""
        if design.by_model and design.weighted:  # these are the labelled rows alone
            return self.weighted and self.by_model == "reweighted"
        return (self.weighted or not design.weighted) and (bool(self.by_model) or not design.by_model)

    def runs_on(self, design: Design) -> bool:
        return all(map(design.has, self.needs)) and self.suits(design)
