"""The rules that hold between the keys of `audit.yaml`."""

from collections.abc import Iterator

from empath_audit.metrics.design import TRACE_PREFIX
from empath_audit.settings.columns import (
    BEHAVIOUR_ROLES,
    SCORE_ROLES,
    Column,
    DecisionColumn,
    LabelColumn,
)
from empath_audit.settings.fields import SettingsFields
from empath_audit.settings.scales import SIDES, Layout
from empath_audit.settings.sections.challengers import challenger_problems
from empath_audit.settings.sections.comparison import comparison_problems
from empath_audit.settings.sections.features import feature_problems
from empath_audit.settings.sections.labelled import NOT_BY_CHANCE, labelled_problems
from empath_audit.settings.sections.limits import BARE, limit_problems
from empath_audit.settings.sections.multipliers import multiplier_problems
from empath_audit.settings.sections.overrides import override_problems
from empath_audit.settings.sections.probabilities import probability_problems
from empath_audit.settings.sections.referral import automatic_problems
from empath_audit.settings.sections.stages import stage_problems
from empath_audit.text import fold, fold_name

#: Roles that tell of one person, and so have no place in a row that holds several people's decisions.
_ONE_PERSON = (
    "reviewer",
    "override_reason",
    "human_initial",
    "human_score",
    "human_initial_score",
    "response_seconds",
    "confidence",
)


def problems(settings: SettingsFields) -> list[str]:
    checks = (_class_problems, _role_problems, _behaviour_problems, _keyed_id_problems, _process_problems)
    return [problem for check in (*checks, _challenger_problems, _labelled_problems) for problem in check(settings)]


def _scale_problems(settings: SettingsFields, layout: Layout) -> Iterator[str]:
    for key in ("classes", "positive", "outcome_observed_when", "outcome_matures_after", "automatic", "stages"):
        if getattr(settings, key):
            yield f"{key}: this is for decisions among classes, and the log holds ratings on a scale. Remove it"
    if settings.favourable and not (isinstance(settings.favourable, str) and settings.favourable_indexes):
        yield f"favourable: for ratings, give '{SIDES[0]}' or '{SIDES[1]}'"
    scales = filter(None, [settings.scale, *(rated.scale for rated in settings.constructs.values())])
    if all(scale.cutoff is None for scale in scales):
        given = {"favourable": settings.favourable, "limits": settings.limits.keys() & BARE}
        for key in filter(given.get, given):
            yield f"{key}: this applies at a cut-off. Give the scale a `cutoff`, or remove it"
    rated = {fold_name(slot.column.name): slot.place for slot in layout.slots if layout.wide}
    for feature in settings.features:
        if place := rated.get(fold_name(feature.name)):
            yield f"features: '{feature.name}' is the column of {place}, so it cannot be one. Remove it"
    yield from layout.problems()


def _class_problems(settings: SettingsFields) -> Iterator[str]:
    if settings.layout:
        yield from _scale_problems(settings, settings.layout)
        return
    if unscaled := [role for role in ("construct", "text_origin") if role in settings.columns.mapped()]:
        yield f"columns.{unscaled[0]}: this is for ratings. Set `scale`, or remove the role"
        return
    if settings.classes and not 2 <= len(set(map(fold, settings.classes))) == len(settings.classes):
        yield "classes: list two or more different classes (case and spaces do not count)"
        return
    if len(settings.favourable_indexes) == len(settings.class_names):
        yield "favourable: every class is listed, so no decision would be worse than another. Leave one out"
    if len(settings.favourable_indexes) < sum(
        settings.class_index(name) is not None for name in settings.favourable_names
    ):
        yield "favourable: a class is listed twice (case and spaces do not count). Keep one"
    named = [("positive", settings.positive), *(("favourable", name) for name in settings.favourable_names)]
    named += [("outcome_observed_when", name) for name in settings.outcome_observed_when]
    for own, challenger in settings.challengers.items():
        named += [(f"challengers.{own}.values", name) for name in challenger.values.values()]
    for number, stage in enumerate(settings.stages):
        named += [(f"stages.{number}.decision.values", name) for name in stage.decision.values.values()]
    for role, column in settings.columns.mapped().items():
        if isinstance(column, LabelColumn):
            named += [(f"{settings.columns.place_of(role)}.values", name) for name in column.values.values()]
        if isinstance(column, DecisionColumn) and column.clip:
            yield f"{settings.columns.place_of(role)}.clip: this is for ratings. Set `scale`, or remove it"
    for place, name in named:
        if name is not None and settings.class_index(name) is None:
            classes = ", ".join(settings.class_names)
            yield f"{place}: '{name}' is not one of the classes ({classes}). Give one, or list it in classes"
    for subject, role in SCORE_ROLES.items():
        if settings.columns.score_of(subject) and settings.positive is None and settings.positive_index is None:
            yield f"columns.{role}: a score needs `positive`, the class that it predicts"
        if settings.columns.derives(subject) and len(settings.class_names) > 2:
            yield f"columns.{role}: a threshold cannot choose among more than two classes. Map columns.{subject}"


def _behaviour_problems(settings: SettingsFields) -> Iterator[str]:
    mapped = settings.columns.mapped()
    others = {fold_name(column.name): f"groups.{name}" for name, column in settings.observed_groups.items()}
    for role in filter(mapped.__contains__, BEHAVIOUR_ROLES):
        if settings.behaviour is None:
            yield (
                f"columns.{role}: this is stored only under a declared `behaviour.basis`. Add "
                "`behaviour: {basis: legal_obligation}` (or consent, legitimate_interest or public_task), "
                "or remove the role"
            )
        if place := others.get(fold_name(mapped[role].name)):
            yield f"{place}: this is the column of columns.{role}, which a group would keep after a withdrawal"
    if settings.needs_consent and settings.columns.consent is None:
        yield "behaviour.basis: under consent, map columns.consent to the column that says who has given it"


def _keyed_id_problems(settings: SettingsFields) -> Iterator[str]:
    if not ((case := settings.columns.case_id) and case.keyed):
        return
    if settings.columns.count:
        yield "columns.case_id.keyed: with columns.count an id names a row of several cases, and no person. Remove it"
    # A reviewer is stored as a pseudonym.
    uses = [
        (f"columns.{role}", own)
        for role, own in settings.columns.mapped().items()
        if role not in ("case_id", "reviewer")
    ]
    uses += [(f"groups.{name}", own) for name, own in settings.observed_groups.items()]
    uses += [(f"groups.{name}.area", own.area) for name, own in settings.probable_groups.items() if own.area]
    uses += [(key, own) for key in ("strata", "factors") for own in getattr(settings, key)]
    for place, column in uses:
        if fold_name(column.name) == fold_name(case.name):
            yield f"{place}: this would store the keyed case id's column in clear. Remove it"


def _process_problems(settings: SettingsFields) -> Iterator[str]:
    if settings.layout:
        return
    yield from automatic_problems(settings.automatic, settings.columns)
    if settings.stages and not settings.favourable:
        yield "stages: a funnel needs `favourable`, the class that lets a case go on"
    if settings.stages and (settings.cases_repeat or settings.reviewer_columns):
        yield (
            "stages: a funnel counts each case once, and here several people judge a case. Audit the funnel with "
            "settings of its own, on one row for each case and at most one column of columns.human"
        )
    others = {"groups": [*settings.groups.values()], "strata": settings.strata, "factors": settings.factors}
    yield from stage_problems(settings.stages, settings.columns, others)


def _challenger_problems(settings: SettingsFields) -> Iterator[str]:
    if settings.layout:
        if settings.challengers:
            yield "challengers: this is for decisions among classes, and the log holds ratings on a scale. Remove it"
        return
    yield from challenger_problems(settings.challengers, settings.columns, {"groups": [*settings.groups.values()]})
    for name, challenger in settings.challengers.items():
        if challenger.score and settings.positive is None and settings.positive_index is None:
            yield f"challengers.{name}: a score needs `positive`, the class that it predicts"
        if not challenger.decision and len(settings.class_names) > 2:
            yield f"challengers.{name}: a threshold cannot choose among more than two classes. Give its `decision`"


def _labelled_problems(settings: SettingsFields) -> Iterator[str]:
    if settings.labelled:
        others = {key: getattr(settings, key) for key in NOT_BY_CHANCE}
        yield from labelled_problems(settings.labelled, settings.columns, settings.layout, others)


def _reviewer_problems(settings: SettingsFields) -> Iterator[str]:
    names, mapped = list(map(fold_name, settings.reviewer_columns)), settings.columns.mapped()
    for role in filter(mapped.__contains__, _ONE_PERSON):
        yield (
            f"columns.{role}: each reviewer has a column here, so a row has no one reviewer. Remove it, or give "
            "the log a row for each judgement"
        )
    if len(set(names)) < len(names):
        yield "columns.human: a column is listed twice (case and spaces do not count). Keep one"
    for role in ("model", "outcome"):
        if role in mapped and fold_name(mapped[role].name) in names:
            yield f"columns.{role}: this column is listed under columns.human too. Map each one once"


def _probability_problems(settings: SettingsFields) -> Iterator[str]:
    describing = {key: getattr(settings, key) for key in ("features", "strata", "factors")}
    yield from probability_problems(settings.probable_groups, settings.columns, describing)
    for name in settings.probable_groups:
        if settings.layout:
            yield f"groups.{name}: `probabilities` are for decisions among classes, not ratings. Remove it"
        elif not settings.favourable:
            yield f"groups.{name}: groups known by probability need `favourable`, the class that a person wants"
        if settings.thresholds and name in (settings.thresholds.per_group, *settings.thresholds.across):
            yield f"thresholds: a cut needs each row's group, and {name} has only probabilities. Leave it out"


def _role_problems(settings: SettingsFields) -> Iterator[str]:
    columns = settings.columns
    yield from _reviewer_problems(settings) if settings.reviewer_columns else ()
    rated = set(settings.layout.raters) if settings.layout else set()
    judged = columns.human or columns.model or columns.score or columns.human_score
    if not (judged or settings.stages or rated - {"outcome"}):
        yield "columns: map at least one of human, model and score"
    if columns.human and columns.human == columns.model:
        yield "columns.model: this is the column of columns.human too. Map each decision-maker's own column"
    if "case_id" not in settings.key:
        yield "key: use [case_id], or [case_id, reviewer] where several people judge a case"
    if settings.cases_repeat and len(columns.humans) > 1:
        yield "key: each reviewer has a column here, so a row is one case. Remove it"
    elif settings.cases_repeat and not (columns.case_id and columns.reviewer):
        yield "key: [case_id, reviewer] needs both columns.case_id and columns.reviewer"
    if "construct" in settings.key and not columns.construct_:
        yield "key: map columns.construct, which is then part of the key by itself"
    if columns.updated_at and not columns.case_id:
        yield "columns.updated_at: it ranks versions of a case, so map columns.case_id too"
    if settings.sources.outcomes and not (columns.case_id and (columns.outcome or "outcome" in rated)):
        yield "sources.outcomes: it needs both columns.case_id and columns.outcome"
    decided = columns.decides("human") or columns.decides("model") or settings.stages
    if settings.outcome_observed_when and not (decided and columns.outcome):
        yield "outcome_observed_when: it needs both a decision and columns.outcome"
    if settings.outcome_matures_after and not settings.layout and not (columns.decided_at and columns.outcome):
        yield "outcome_matures_after: it needs both columns.decided_at and columns.outcome"
    yield from limit_problems(settings.limits)
    if "impact_ratio" in settings.limits and settings.favourable is None:
        yield "limits.impact_ratio: an impact ratio needs `favourable`, the class that a person would want"
    yield from settings.thresholds.problems(settings.groups) if settings.thresholds else ()
    yield from settings.alternatives.problems(settings.observed_groups)
    yield from _probability_problems(settings)
    others: list[tuple[str, Column]] = [(f"groups.{name}", own) for name, own in settings.observed_groups.items()]
    others += [(slot.place, slot.column) for slot in settings.layout.slots] if settings.layout else []
    others += [(key, own) for key in ("strata", "factors", "features") for own in getattr(settings, key)]
    yield from multiplier_problems(columns, others, cases_repeat=settings.cases_repeat)
    yield from override_problems(columns, settings.observed_groups, rated=settings.layout is not None)
    yield from feature_problems(settings.features, columns, settings.observed_groups)
    yield from comparison_problems(settings.strata, settings.factors, columns, settings.observed_groups)
    for key in filter(lambda key: getattr(settings, key), ("strata", "factors")):
        if not (
            settings.favourable if settings.groups else columns.reviewer
        ):  # reviewers are compared like for like too
            yield f"{key}: comparing like with like needs `groups`, and `favourable`, the class that a person wants"
        if settings.layout:
            yield f"{key}: ratings on a `scale` cannot be compared like with like. Remove `{key}`"
    if len(set(map(fold, settings.groups))) < len(settings.groups):
        yield "groups: two attributes have the same name (case does not count)"
    for name, column in settings.groups.items():
        if fold(name).startswith(TRACE_PREFIX):
            yield f"groups.{name}: '{TRACE_PREFIX}' marks the bands of a behavioural trace. Rename this one"
        if fold(name) == "tone" and columns.text and settings.scope.allows("tone"):
            yield f"groups.{name}: this name marks the bands of a text's tone. Rename this one"
        if " & " in name:
            yield f"groups.{name}: ' & ' joins the names of a pair of attributes. Rename this one"
        if columns.reviewer and fold_name(column.name) == fold_name(columns.reviewer.name):
            yield f"groups.{name}: this is the reviewer column, whose ids are never stored or shown. Remove it"
