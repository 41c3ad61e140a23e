"""One figure from the shared counts, and one from a count of its own."""

from dataclasses import dataclass

from empath_audit import sql
from empath_audit.analyses.seam import Analysis, Derived
from empath_audit.metrics.definition import PAIRED, rate
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells
from empath_audit.warehouse.counts.slicing import tally


@dataclass(frozen=True)
class Sureness:
    scored: int


def both_refuse(by):
    human, model, favourable = by.cells["human"], by.cells["model"], by.design.favourable
    which = ((human != favourable) & (model != favourable), (human >= 0) & (model >= 0))
    yield Rate.of(by.cells, which).figure("both_refuse", "pair")


def count(window):
    sql.execute(window.con, "toy/sure")
    return tally(window.con, window.design, "sure", {"sure": "sure"})


def derive(shared, counted):
    cells = [Cells(groups, counted) for groups in shared.slicings]
    rates = [Rate.of(own, (own["sure"] == 1, own["sure"] >= 0)) for own in cells]
    return Derived([own.figure("sure_rate", "model") for own in rates], Sureness(int(rates[0].precision.n[0])))


ANALYSIS = Analysis(
    "toy",
    {
        "both_refuse": rate("Refused by both", "Refusals by both / rows", "How often both said no.", discloses=PAIRED),
        "sure_rate": rate("Sure scores", "Scores of 0.9 or more / scores", "How often the model was sure."),
    },
    needs=("human", "model", "score", "favourable"),
    figures=both_refuse,
    count=count,
    derive=derive,
    stored={"toy.Sureness": Sureness},
)
