"""Puts each warning that has a place beside the figures that it bears on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from empath_audit.analyses.adjusted.analysis import ANALYSIS as ADJUSTED
from empath_audit.analyses.corrected.analysis import ANALYSIS as CORRECTED
from empath_audit.analyses.ratings.analysis import ANALYSIS as RATINGS
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.scores.analysis import ANALYSIS as SCORES
from empath_audit.metrics.design import CHALLENGER_PREFIX, FEATURE_PREFIX, FINAL, STAGE_PREFIX, TRACE_PREFIX
from empath_audit.metrics.doubt import WHOLE_SCALE, Doubt
from empath_audit.reports.blocks import Declared, Omission, Section, Text
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.settings.columns import SCORE_ROLES
from empath_audit.text import fold_name

_PAIR, _TRACES = ("human", "model"), ("response_seconds", "confidence")
_ALIKE = ("factors", "strata")
#: The roles behind each subject's decisions, where they are not the subject's own name.
_DECIDED_BY = {"pair": _PAIR, FINAL: (*_PAIR, FINAL, "automatic", "stage"), "human": ("human", "automatic")}
#: By section, the roles behind what it shows besides rows of metrics.csv. Those rows speak for themselves.
_ROLES = {
    "adjusted": _ALIKE,
    "agreement": _PAIR,
    "alternatives": ("model", "score", "outcome"),
    "calibration": tuple(SCORE_ROLES.values()),
    "patterns": (*_PAIR, "outcome", "score", *_TRACES),
    "scoring": ("score",),
    "thresholds": ("model", "score"),
    "trends": (*_PAIR, "outcome"),
}
#: The sections that read every attribute, even where they name none.
_ALL_GROUPS = ("challengers", "fairness", "patterns", "thresholds", "alternatives")
_ALL_FEATURES = ("patterns", "alternatives")
#: That one of these was not checked can be a mere note.
_MAY_BE_NOTES = ("fairness", "stand_in")
#: The metrics that are made from a role which neither their subject nor their attribute names.
_MADE_FROM = {
    "median_response_seconds": ("response_seconds",),
    "short_review_rate": ("response_seconds",),
    "quick_agreement_when_model_wrong": ("response_seconds",),
    "overconfidence": ("confidence",),
    "weight_of_advice": tuple(SCORE_ROLES.values()),
    "auc_against_human": ("human",),
    **dict.fromkeys(CORRECTED.metrics, ("outcome",)),
    **{metric: _ALIKE for metric, own in ADJUSTED.metrics.items() if own.discloses is None},
    **dict.fromkeys(("mantel_haenszel_ratio", "conditional_demographic_disparity"), ("strata",)),
}


@dataclass(frozen=True)
class Basis:
    """What some figures rest on."""

    roles: Collection[str] = ()
    attributes: Collection[str] = ()
    features: Collection[str] = ()

    def meets(self, doubt: Doubt) -> bool:
        named = doubt.attribute in self.attributes or doubt.feature in self.features
        return named or any(role in self.roles for role in doubt.roles)


def beside(section: Section, doubts: Sequence[Doubt]) -> Section:
    """With the warnings that bear on it at its head, unless it has them already or shows nothing."""
    if not doubts or all(isinstance(block, Omission | Declared) for block in section.blocks):
        return section
    shown = {(own.metric, own.subject, own.attribute or "") for cell in section.cells if (own := cell.figure)}
    bases = [_of_section(section.key, doubts), *(_of_figure(*figure) for figure in shown)]
    found = (Text(doubt.sentence, caution=True) for doubt in doubts if any(basis.meets(doubt) for basis in bases))
    return replace(
        section, blocks=[*(own for own in dict.fromkeys(found) if own not in section.blocks), *section.blocks]
    )


def cautioned(finding: Finding, doubts: Sequence[Doubt], basis: Basis | None = None) -> Finding:
    """With a reminder of each warning about what it rests on: by default, the row of metrics.csv that it names."""
    basis = basis or _of_finding(finding, doubts)
    briefs = _briefs(basis, doubts)
    return replace(finding, sentence=f"{finding.sentence} Caution: {briefs}.", caution=briefs) if briefs else finding


def caution_on(figure: Figure, doubts: Sequence[Doubt]) -> str:
    return _briefs(_of_figure(figure.metric, figure.subject, figure.attribute or ""), doubts)


def roles_behind(metric: str, subject: str) -> Collection[str]:
    return _of_figure(metric, subject, "").roles


def _briefs(basis: Basis, doubts: Sequence[Doubt]) -> str:
    return "; ".join(dict.fromkeys(doubt.brief for doubt in doubts if basis.meets(doubt)))


def of_rule(names: Iterable[str], doubts: Sequence[Doubt]) -> Basis:
    """The basis of a rule that tests these features, attributes or traces."""
    tested = set(map(fold_name, names))
    named = [name for own in doubts for name in (own.attribute, own.feature) if name and fold_name(name) in tested]
    return Basis({*_PAIR, *tested.intersection(_TRACES), *["score"] * ("uncertainty" in tested)}, named, named)


def _of_section(key: str, doubts: Sequence[Doubt]) -> Basis:
    attributes = [own.attribute for own in doubts if own.attribute and key in _ALL_GROUPS]
    return Basis(
        _ROLES.get(key, ()), attributes, [own.feature for own in doubts if own.feature and key in _ALL_FEATURES]
    )


def _of_finding(finding: Finding, doubts: Sequence[Doubt]) -> Basis:
    if finding.section in ("patterns", "rows", "maturity"):  # a pattern gives its own basis, and the others have none
        return Basis()
    unchecked = finding.severity == "undecided" or (finding.severity == "note" and finding.section in _MAY_BE_NOTES)
    if unchecked and not finding.metric:
        return Basis()
    basis = _of_figure(finding.metric, finding.subject or "pair", finding.attribute)
    if finding.section == "adjusted":  # it may name a raw figure, and yet rest on what makes cases alike
        basis = replace(basis, roles=[*basis.roles, *(["strata"] if finding.stratum else _ALIKE)])
    return basis if finding.attribute else replace(basis, attributes=_of_section(finding.section, doubts).attributes)


def _of_figure(metric: str, subject: str, attribute: str) -> Basis:
    roles = list(_DECIDED_BY.get(subject, [subject])) + ["stage"] * subject.startswith(STAGE_PREFIX)
    roles += ["model", "outcome"] * subject.startswith(CHALLENGER_PREFIX)
    if metric in SCORES.metrics:
        roles = [SCORE_ROLES[own] for own in roles if own in SCORE_ROLES]
    if metric in RATINGS.metrics:
        roles.append(WHOLE_SCALE)
    definition = DEFINITIONS.get(metric)
    roles += [*((definition and definition.discloses) or ()), *_MADE_FROM.get(metric, ())]
    if definition and definition.observed_only and metric not in RATINGS.metrics:
        roles.append("outcome")
    if attribute.startswith(TRACE_PREFIX):
        return Basis([*roles, attribute.removeprefix(TRACE_PREFIX)])
    if attribute.startswith(FEATURE_PREFIX):
        return Basis([*roles, "outcome"], features=[attribute.removeprefix(FEATURE_PREFIX)])
    # An export's own figures have categories of their own.
    return Basis(roles, attribute.split(" & ") if definition or not metric else ())
