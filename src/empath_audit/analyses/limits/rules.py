"""What a limit may name and ask. The settings lie below the analyses, so an audit checks this before it reads a row."""

import difflib
from collections.abc import Collection, Iterator
from math import inf

from empath_audit.analyses.limits.book import screens_groups
from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import CHALLENGER_PREFIX, FINAL, STAGE_PREFIX, Limit
from empath_audit.prose import listed, plain
from empath_audit.settings.columns import SCORE_ROLES
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.limits import BARE

_PAIR, _SIDES = ("pair",), ("human", "model")
_DECIDERS = (*SCORE_ROLES, FINAL, STAGE_PREFIX)
_ANY = (*_DECIDERS, *_PAIR, CHALLENGER_PREFIX)
#: Whose figures an analysis gives, and the metrics that differ. One that is not named here may be anyone's.
_SUBJECTS = {
    **dict.fromkeys(("decisions", "fairness", "adjusted"), (*_DECIDERS, CHALLENGER_PREFIX)),
    **dict.fromkeys(("proxies", "maturity"), _DECIDERS),
    **dict.fromkeys(("oversight", "traces", "corrected", "stand_in"), _PAIR),
    "referral": (FINAL,),
    "funnel": (STAGE_PREFIX,),
    "scores": (*SCORE_ROLES, CHALLENGER_PREFIX),
    "tone": _SIDES,
    "challengers": (CHALLENGER_PREFIX,),
    "ratings": (*_SIDES, *_PAIR),
}
_EXCEPT = {
    **dict.fromkeys(("complete_accuracy", "complete_accuracy_gap", "referred_favourable_rate", "error_rate"), _SIDES),
    **dict.fromkeys(("auc_against_human", "tone_scored", "tone_words_known"), _PAIR),
    **dict.fromkeys(("median_response_seconds", "short_review_rate", "error_rate_spread"), ("human",)),
    **dict.fromkeys(("leniency_spread", "krippendorff_alpha", "inter_rater_kappa", "inter_rater_icc"), ("human",)),
    "krippendorff_alpha_interval": ("human",),
    "overconfidence": tuple(SCORE_ROLES),
    "review_effect": (FINAL, *_PAIR),
    "unfinished_share": (FINAL,),
}

_CORRELATIONS = ("kappa", "icc", "alpha", "pearson", "spearman", "error_consistency")
_UP_TO_ONE = ("auc", "auc_against_human", "brier", "ece", "proxy_r_squared")
_WIDEST_RATIO = 10.0  # more is a percentage that has lost its sign


def require_sound_limits(settings: Settings) -> None:
    if problems := [own for limit in settings.stated_limits for own in _problems(settings, limit)]:
        raise SettingsError("\n".join(dict.fromkeys(problems)))


def _problems(settings: Settings, limit: Limit) -> Iterator[str]:
    if limit.metric not in DEFINITIONS:
        remedy = _renamed(limit.metric, DEFINITIONS) or "Use a name from the column `metric` of metrics.csv"
        yield f"limits.{limit.metric}: unknown metric. {remedy}."
        return
    for problem in (*_subject_problems(settings, limit), *_bound_problems(settings, limit)):
        yield f"limits.{limit.metric}: {problem}."


def _renamed(name: str, known: Collection[str]) -> str:
    folded = {own.lower(): own for own in known}
    close = difflib.get_close_matches(name.lower(), folded, n=1)
    return f"Rename it to '{folded[close[0]]}'" if close else ""


def kinds_of_subject(metric: str) -> tuple[str, ...]:
    """A stage and a challenger are given by their prefix."""
    analysis = next(own.name for own in ANALYSES if metric in own.metrics)
    return _EXCEPT.get(metric) or _SUBJECTS.get(analysis, _ANY)


def _subjects_of_log(settings: Settings) -> list[str]:
    columns, layout = settings.columns, settings.layout
    mapped = [own for own in SCORE_ROLES if columns.decides(own) or columns.score_of(own)]
    sides = [own for own in layout.raters if own in _SIDES] if layout else mapped
    return [
        *sides,
        *_PAIR,
        *[FINAL] * bool(settings.automatic or settings.stages),
        *(STAGE_PREFIX + stage.name for stage in settings.stages),
        *(CHALLENGER_PREFIX + name for name in settings.challengers),
    ]


def _subject_problems(settings: Settings, limit: Limit) -> Iterator[str]:
    kinds, every = kinds_of_subject(limit.metric), _subjects_of_log(settings)
    possible = [own for own in every if "".join(own.partition(":")[:2]) in kinds]
    choice = "Use " + listed([f"'{own}'" for own in possible], joiner="or") if possible else "Remove the limit"
    if limit.subject is None:
        if kinds == (CHALLENGER_PREFIX,):
            yield f"only a challenger has this metric, and it gets a verdict only if `subject` names it. {choice}"
    elif limit.subject not in every:
        yield f"this log has no subject '{limit.subject}'. {_renamed(limit.subject, possible) or choice}"
    elif limit.subject not in possible:
        yield f"this metric is never given for '{limit.subject}'. {choice}"


def _bound_problems(settings: Settings, limit: Limit) -> Iterator[str]:
    if screens_groups(limit.metric):
        way = BARE[DEFINITIONS[limit.metric].limited_by or limit.metric]
        if getattr(limit, "at_most" if way == "at_least" else "at_least") is not None:
            yield f"parity is {'1' if way == 'at_least' else '0'}, and is always within the limit. Give {way} alone"
    low, high = _range(settings, limit.metric)
    for key, end in (("at_least", limit.at_least), ("at_most", limit.at_most)):
        if end is not None and not low <= end <= high:
            span = f"from {plain(low)} to {plain(high)}" if high < inf else f"{plain(low)} or more"
            percent = low <= end / 100 <= high and DEFINITIONS[limit.metric].unit != "seconds" and high <= _WIDEST_RATIO
            remedy = f"For a percentage, write {plain(end / 100)} or {plain(end)}%" if percent else "Correct it"
            yield f"{key} is {plain(end)}, but a limit on this metric must be {span}. {remedy}"


def _range(settings: Settings, metric: str) -> tuple[float, float]:
    unit = DEFINITIONS[metric].unit
    scales = [own for own in (settings.scale, *(rated.scale for rated in settings.constructs.values())) if own]
    summed = any(rated.sum_of for rated in settings.constructs.values())  # a total may have no scale of its own
    span = inf if summed else max((own.max - own.min for own in scales), default=1.0)
    if metric in ("judge_bias", "judge_bias_change", "mean_difference", "generation_gap"):
        return -span, span
    if metric.startswith("mae"):
        return 0, span
    if metric in ("corrected_mean", "labels_only_mean") and scales and not summed:
        return min(own.min for own in scales), max(own.max for own in scales)
    if unit == "share" or screens_groups(metric) or metric.endswith(_UP_TO_ONE):
        return 0, 1
    if unit == "points" or any(name in metric for name in _CORRELATIONS) or metric.startswith("impact_ratio_change"):
        return -1, 1
    if metric.endswith("_ratio"):
        return 0, _WIDEST_RATIO
    return (0, inf) if unit in ("seconds", "count") or metric.startswith("kl_") or metric == "e_value" else (-inf, inf)
