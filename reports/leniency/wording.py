"""A trend in the log's own words."""

from dataclasses import dataclass

from empath_audit.analyses.leniency import record
from empath_audit.analyses.leniency.counting import passes_of
from empath_audit.analyses.leniency.examine import FEWEST_ERRORS, FEWEST_LABELS, REST
from empath_audit.analyses.leniency.record import FeatureTrend, Leniency
from empath_audit.metrics.design import FEATURE_PREFIX, reference_role
from empath_audit.prose import capital, listed, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, Figures
from empath_audit.reports.picture import Picture, picture

#: Why nothing was tested, and the remedy.
LEFT_OUT = {
    record.NO_SCOPE: ("The scope policy does not allow it.", "Add `patterns` to `scope.analyses`."),
    record.NO_FEATURES: (
        "The audit was given nothing that describes a case.",
        "List columns such as an answer's length and position under `features`.",
    ),
    record.SELECTIVE: ("Having an outcome depends on the decision, so the known errors do not stand for all.", ""),
    record.NO_SIDE: ("Nothing says which class a lenient judge would choose.", "Set `favourable` or `positive`."),
    record.NO_LEAD: (
        "Several constructs have a cut-off, so it is not known by which of them the labels were drawn.",
        "Keep the `cutoff` of that construct alone.",
    ),
}
_UNTESTED = {
    record.FEW_LABELS: f"a test needs {FEWEST_LABELS} labels, with some for each verdict",
    record.FEW_ERRORS: f"a test needs {FEWEST_ERRORS} labelled cases on which the model and the reference differ",
    record.NO_CONTRAST: "too few labelled cases differ in it",
    record.UNREAD: "its values could not be used",
}
_THIRDS = {"low": "lowest", "middle": "middle", "high": "highest"}


def untested(found: Leniency) -> list[str]:
    return [f"Not tested: {listed(names)}, since {_UNTESTED[why]}." for why, names in found.untested.items()]


def judge(evidence: Evidence) -> str:
    return "the judge" if evidence.design.labelled else "the model"


def is_error(evidence: Evidence) -> bool:
    """Whether to differ from the reference is to be wrong. People's decisions are no labels unless that is declared."""
    return bool(evidence.design.labelled) or reference_role(evidence.design.raters) == "outcome"


def same_cases(evidence: Evidence) -> str:
    if reference_role(evidence.design.raters) == "outcome":
        return "cases with the same reference"
    return f"cases that people {'rated' if evidence.design.ratings else 'labelled'} alike"


def size(evidence: Evidence, value: float) -> str:
    return f"{abs(value):.2f} points of the scale" if evidence.design.ratings else f"{100 * abs(value):.0f} points"


@dataclass(frozen=True)
class ToldTrend:
    evidence: Evidence
    trend: FeatureTrend
    figures: Figures

    @property
    def name(self) -> str:
        return self.trend.feature + (f" ({self.trend.construct})" if self.trend.construct else "")

    @property
    def whole(self) -> Figure:
        metric = "rating_trend" if self.evidence.design.ratings else "leniency_trend"
        return self.figures.get(metric, "pair", FEATURE_PREFIX + self.trend.feature)

    def by_part(self, metric: str) -> list[tuple[str, Figure]]:
        rows = self.figures.by_group(metric, "pair", FEATURE_PREFIX + self.trend.feature, list(self.trend.parts))
        return list(zip(self.trend.parts.values(), rows, strict=True))

    @property
    def ends(self) -> tuple[str, str]:
        """The part that the words are about, and the one that it is held against."""
        low, *_, high = self.trend.parts
        rises = (self.whole.point > 0) != (self.trend.told_by == "false_fail_rate")
        return (high, low) if rises else (low, high)

    @property
    def sides(self) -> tuple[str, str]:
        """The class that the judge chooses more often there, and the other."""
        passed, failed = self.evidence.design.sides(passes_of(self.evidence.design))
        return (failed, passed) if self.trend.told_by == "false_fail_rate" else (passed, failed)

    def place(self, part: str) -> str:
        feature, values = self.trend.feature, self.trend.parts[part]
        if self.trend.category:
            return f"for any other {feature}" if part == REST else f"where {feature} is {quoted(part)}"
        if self.trend.thirds:
            return f"in the {_THIRDS[part]} third by {feature} ({values})"
        return f"where {feature} is {values}"

    @property
    def title(self) -> str:
        (end, other), feature, who = self.ends, self.trend.feature, capital(judge(self.evidence))
        where = f"at {end}er {feature}"
        if self.trend.category:
            where = f"outside {feature} {quoted(other)}" if end == REST else f"for {feature} {quoted(end)}"
        if self.evidence.design.ratings:
            return f"{who} rates {self.trend.construct or 'cases'} higher {where}, for the same reference"
        if not self.trend.told_by:
            return f"{who} chooses {self.sides[0]} more often {where}, for the same reference"
        chooses = f"wrongly chooses {self.sides[0]}" if is_error(self.evidence) else f"alone chooses {self.sides[0]}"
        return f"{who} {chooses} more often {where}"

    @property
    def sentence(self) -> str:
        evidence, whole, (end, other) = self.evidence, self.whole, self.ends
        who, metric = judge(evidence), self.trend.told_by
        if metric.startswith("false_"):
            rates = dict(zip(self.trend.parts, (own for _, own in self.by_part(metric)), strict=True))
            chose, right = self.sides
            by_people = reference_role(evidence.design.raters) == "human"
            among = f"that people label {right}" if by_people else f"whose reference is {right}"
            return (
                f"Of cases {among}, {who} chooses {chose} for {rates[end].stated} {self.place(end)}, against "
                f"{rates[other].stated} {self.place(other)}."
            )
        least, most = sorted(abs(value) for value in (whole.low, whole.high))
        interval = f"{size(evidence, least).split()[0]} to {size(evidence, most).split()[0]}"
        what = f"rating of {self.trend.construct}" if self.trend.construct else "rating"
        what = what if evidence.design.ratings else f"rate of {self.sides[0]}"
        return (
            f"Among {same_cases(evidence)}, {who}'s {what} is {size(evidence, whole.point)} higher (95% interval "
            f"{interval}) {self.place(end)} than {self.place(other)}."
        )

    def heading(self, metric: str) -> str:
        if metric == "rating_residual":
            return "Rating against its usual for that reference"
        passed, failed = self.evidence.design.sides(passes_of(self.evidence.design))
        chose = passed if metric == "false_pass_rate" else failed
        return f"Wrongly chose {chose}" if is_error(self.evidence) else f"Only the model chose {chose}"

    @property
    def picture(self) -> Picture | None:
        if not (metric := self.trend.told_by):
            return None
        marked = list(self.trend.parts).index(self.ends[0])
        return picture(f"{self.heading(metric)}, by {self.name}", self.by_part(metric), marked=marked)


def told(evidence: Evidence, found: Leniency) -> list[ToldTrend]:
    """The surest first."""
    figures = {name: Figures(evidence.content, name) for name in {own.construct for own in found.trends}}
    ordered = sorted(found.trends, key=lambda own: own.p_value)
    return [ToldTrend(evidence, own, figures[own.construct]) for own in ordered]
