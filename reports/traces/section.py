"""When people err or override the model, and how much they vary."""

from collections.abc import Iterator
from dataclasses import dataclass

from empath_audit.analyses.traces.case_mix import CaseMix
from empath_audit.metrics.design import TRACE_PREFIX
from empath_audit.prose import capital, listed
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Text, grid, listing
from empath_audit.reports.blocks.omissions import lacking, not_allowed
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.figures import Row
from empath_audit.reports.referred import referred_only


@dataclass(frozen=True)
class Trace:
    column: str
    title: str
    needs: str
    reading: str

    @property
    def attribute(self) -> str:
        return TRACE_PREFIX + self.column


TRACES = (
    Trace(
        "response_seconds",
        "review time",
        "`columns.response_seconds`",
        "Hard cases take longer, so more errors in long reviews are usual. More in short ones are not.",
    ),
    Trace("confidence", "confidence", "`columns.confidence`", "Errors should fall as confidence rises."),
    Trace(
        "hour",
        "hour of day",
        "a time of day in `columns.decided_at`",
        "Hours are in the audit's time zone. Different people may work at different hours.",
    ),
    Trace(
        "day_position",
        "position in the reviewer's day",
        "`columns.reviewer` with such a time",
        "1 is a reviewer's first decision of the day. Only the busiest reach the last bands.",
    ),
)
_RATES = (("error_rate", "human"), ("error_rate", "model"), ("override_rate", "pair"))
_HEADINGS = {"human": "People were wrong", "model": "The model was wrong", "pair": "People overrode the model"}


def section(evidence: Evidence) -> Section | None:
    if evidence.design.ratings and not (evidence.at_cutoff and evidence.roles & {"response_seconds", "confidence"}):
        return None
    what = "when people err, and how much they vary"
    if omission := not_allowed(evidence, what, "traces", "human", in_scope=evidence.design.traces):
        return Section("traces", "When people err", [omission])
    blocks = [*_by_trace(evidence), _overconfidence(evidence), *_variation(evidence)]
    blocks.sort(key=lambda block: isinstance(block, Omission))
    return Section("traces", "When people err", [*referred_only(evidence), *blocks])


def departures(evidence: Evidence) -> str:
    return "disagreements" if evidence.design.labellers else "overrides"


def _by_trace(evidence: Evidence) -> Iterator[Block]:
    if not (evidence.paired or evidence.design.has_outcome):
        yield from filter(None, [lacking(evidence, "errors and overrides by behavioural trace", "model", "outcome")])
        return
    charts = {trace: _chart(evidence, trace) for trace in TRACES}
    if any(charts.values()):
        yield Text("These are associations. They describe the work as a whole, and no reviewer's mood or state.")
    yield from filter(None, charts.values())
    if absent := [trace for trace, chart in charts.items() if chart is None]:
        what = f"errors and {departures(evidence)} by {listed([trace.title for trace in absent])}"
        remedy = f"It needs {listed([trace.needs for trace in absent])}."
        yield Omission(what, "No human decision has such a trace that may be used.", remedy)


def _chart(evidence: Evidence, trace: Trace) -> Chart | None:
    figures, attribute = evidence.figures, trace.attribute
    if not (bands := figures.sizes(attribute)["group"].to_list()):
        return None
    rates = {
        subject: figures.by_group(metric, subject, attribute, bands)
        for metric, subject in _RATES
        if figures.rows(metric, subject, attribute).height
    }

    def rows(*subjects: str) -> list[Row]:
        return [(band, [rates[who][at] for who in subjects if who in rates]) for at, band in enumerate(bands)]

    def drawn(*subjects: str) -> list[Row]:
        """A band of a few rows would stretch the axis, so it is only in the table."""
        return [row for row in rows(*subjects) if row[1][0].status == "ok"] or rows(*subjects)

    panels = []
    if "human" in rates:
        panels.append(interval_panel("Wrong decisions", drawn("human", "model")))
    if "pair" in rates:
        panels.append(
            interval_panel(
                "Disagreements" if evidence.design.labellers else "Overrides of the model",
                drawn("pair"),
            )
        )
    spreads = [
        f"{figure.title}, highest band minus lowest: {figure.stated}."
        for metric, subject in (("error_rate_spread", "human"), ("override_rate_spread", "pair"))
        if (figure := figures.get(metric, subject, attribute)).known
    ]
    harder = " Where the model's errors rise with people's, the cases may be harder." * ("model" in rates)
    named = _HEADINGS | ({"pair": "People differed from the model"} if evidence.design.labellers else {})
    headings = [capital(trace.title), *(named[subject] for subject in rates)]
    return Chart(
        f"By {trace.title}",
        f"Rates by {trace.title}. Bands with few rows may appear only in the table.",
        trace.reading + harder,
        "Where people alone do worse, read a sample of those cases before changing targets or shifts.",
        panels,
        [grid(f"Rates by {trace.title}", headings, rows(*rates), *spreads)],
    )


def _overconfidence(evidence: Evidence) -> Block:
    what = "people's overconfidence beside the model's"
    if not (figures := evidence.figures.present(["overconfidence"], *LABELS)):
        remedy = (
            "Set `columns.confidence` with `range: [0, 1]` or `[0, 100]`, or a probability as `columns.human_score`."
        )
        why = "People's confidence is not recorded as a chance."
        return lacking(evidence, what, "outcome") or Omission(what, why, remedy)
    if evidence.design.automatic:  # the model's is of all cases
        figures = [figure for figure in figures if figure.subject != "model"]
    rows = [(LABELS[figure.subject], [figure]) for figure in figures]
    return Chart(
        "Overconfidence",
        "The stated chance that a decision is right, minus how often it was.",
        "Right of the line is too sure, and left of it too modest.",
        "If people are too sure, show them how their past decisions turned out.",
        [interval_panel("Confidence minus accuracy", rows, (0, "Calibrated"))],
        [grid("Confidence minus accuracy", ["Who", "Overconfidence"], rows)],
    )


def _variation(evidence: Evidence) -> Iterator[Block]:
    if found := evidence.figures.present(["krippendorff_alpha", "leniency_spread"], "human"):
        yield listing("How much reviewers differ", found)
    if evidence.figures.get("leniency_spread", "human").known:
        named = listed(evidence.detail(CaseMix).allowed_for, most=20)
        yield Text(
            f"The spread in leniency allows for {named}. Whatever goes with these is not counted."
            if named
            else "No factor, stratum or feature describes the cases, so caseloads alone could give this spread."
        )
    if not evidence.figures.has("krippendorff_alpha", "human"):
        remedy = "Where several judge a case, set `key: [case_id, reviewer]`."
        yield Omission("agreement between reviewers", "The settings give each case one judgement.", remedy)
    if not evidence.figures.has("leniency_spread", "human"):
        remedy = "Set `columns.reviewer` and `favourable`."
        yield Omission("the spread in leniency", "The settings lack a reviewer or a favourable class.", remedy)
