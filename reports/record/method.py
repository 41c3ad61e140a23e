"""How the figures were made, and what they cannot show."""

from collections.abc import Collection

from empath_audit.analyses.limits.standing import is_bias_of_a_rate
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.sampling.labellers import definition_of
from empath_audit.metrics.caveats import selection_in_brief
from empath_audit.metrics.design import Score
from empath_audit.prose import capital, listed, measure, plain, quoted, uncapital
from empath_audit.reports.blocks import Block, Points, Section, Table, words
from empath_audit.reports.evidence import NAMES, SCORES, Evidence
from empath_audit.reports.limits.wording import bounds, named

_LETTERS = "H is the human decision, M the model's and T the outcome. A complete row has all three."
_ROLES = {
    "case_id": "case",
    "decided_at": "time of the decision",
    "updated_at": "time of the last change",
    "human": "people's decision",
    "model": "model's decision",
    "score": "model's score",
    "human_score": "people's score",
    "human_initial": "people's decision before advice",
    "human_initial_score": "people's score before advice",
    "advice_shown": "whether the advice was shown",
    "response_seconds": "review time",
    "model_version": "model's version",
    "override_reason": "reason for an override",
    "text_origin": "who wrote the text",
    "automatic": "whether a person saw the case",
}
_ALWAYS = (
    (
        "“Empathy” is statistical alignment.",
        "It measures how closely the model's decisions line up with people's and with outcomes. No figure here shows "
        "that a model feels or understands anything.",
    ),
    (
        "This is not a finding of compliance.",
        "A screening level tells you where to look. Passing it does not make a system lawful or fair, and failing it "
        "does not prove discrimination.",
    ),
    (
        "A difference is not a cause.",
        "Groups can differ in ways that the log does not record, and nothing here adjusts for them.",
    ),
    (
        "Intervals cover chance only.",
        "They do not cover errors in the log, cases that were never logged, or changes since. Among many intervals, "
        "about one in twenty will miss the true value.",
    ),
)


def method(evidence: Evidence, shown: Collection[str] = DEFINITIONS, *, for_operator: bool = True) -> Section:
    """It defines only the metrics that are `shown`. Only the operator's names the settings."""
    content = evidence.content
    metrics = set(evidence.results.figures["metric"].unique()) & set(shown)
    definitions = [
        [words(definition.title, metric), words(definition.reading), words(definition.formula, definition.interval)]
        for metric in DEFINITIONS
        if metric in metrics
        for definition in [definition_of(DEFINITIONS, metric, labellers=evidence.design.labellers)]
    ]
    columns = [
        [
            words(role if for_operator else _ROLES.get(role, role)),
            words("; ".join((column, *content.column_rules.get(role, ())))),
        ]
        for role, column in content.columns
    ]
    if content.query:
        columns.append([words("query"), words("The columns are those of this query:", *content.query.splitlines())])
    blocks: list[Block] = [
        Table(
            "Settings",
            ["Setting", "As applied"],
            [[words(name), words(text)] for name, text in _settings(evidence, for_operator)],
        ),
        Table("Columns of the log", ["Role", "Column"], columns),
    ]
    if definitions and content.results.judgements:
        headings = ["Figure, and its name in metrics.csv", "How to read it", "Formula and 95% interval"]
        blocks.append(Table("Definitions", headings, definitions, [_LETTERS], dense=True))
    return Section("method", "Method", blocks)


def _settings(evidence: Evidence, for_operator: bool) -> list[tuple[str, str]]:
    content, design = evidence.content, evidence.design
    favourable = f"{evidence.favourable}: the decision that a person would want."
    if len(design.favourables) > 1:
        favourable += " A change between these is no reversal, but it counts against agreement and accuracy."
        if design.has_outcome and not evidence.harmful_error:
            favourable += (
                " Error rates are about the positive class alone, so the rate of wrongly refusing all of these is left "
                "out."
            ) + " Merge them with values to get it." * for_operator
    settings = [
        ("Classes", listed([quoted(name) for name in design.classes], most=20)),
        (
            "Positive class",
            f"{evidence.positive}: what scores predict and error rates refer to." if evidence.positive else "Not set.",
        ),
        (
            "Favourable class",
            favourable if evidence.favourable else "Not set, so no decision is taken to be the better one.",
        ),
        *(
            (SCORES[subject], _score(evidence, design.scores[subject]))
            for subject in SCORES
            if subject in design.scores
        ),
        ("Time zone", content.timezone),
        ("Small sample", f"Fewer than {design.min_group} rows."),
    ]
    for metric, limit in sorted(design.limits.items()):
        definition = DEFINITIONS[metric]
        if metric == "impact_ratio":
            settings.append(("Screening level", f"An impact ratio of at least {plain(limit)}."))
        else:
            settings.append(
                (f"Limit on the {uncapital(definition.title)}", f"At most {measure(limit, definition.unit)}.")
            )
    for own in design.further_limits:
        said = bounds(own, in_points=is_bias_of_a_rate(own.metric, evidence.results.figures))
        settings.append((f"Limit: {named(own.metric, own.subject)}", f"{capital(said)}."))
    if design.outcome_observed_when:
        revealing = listed([quoted(design.classes[index]) for index in design.outcome_observed_when], joiner="or")
        observed = f"Only when the decision that took effect was {revealing}; other outcomes count as unknown."
        settings.append(("Outcome observed", observed))
    if design.stages:
        stages = ", then ".join(f"{quoted(stage.name)} by {NAMES[stage.by]}" for stage in design.stages)
        final = "Among all who entered the first stage, favourable for those who passed the last."
        settings += [("Stages", f"{stages}. Each counts the cases that it decided."), ("Final decision", final)]
    elif design.automatic:
        settings.append(("Final decision", "The person's where there is one, and otherwise the model's."))
    return [*settings, ("Settings hash", content.settings_hash), ("Software", f"Empath Audit {content.version}")]


def _score(evidence: Evidence, score: Score) -> str:
    treated = "treated" if score.probability else "not treated"
    span = "Range withheld" if evidence.content.protected else f"From {plain(score.low)} to {plain(score.high)}"
    text = f"{span}; {treated} as a probability."
    if score.threshold is None:
        return f"{text} No decision is derived from it."
    rule, tie = ("of at least", evidence.positive) if score.inclusive else ("above", evidence.negative)
    cut = plain(score.threshold)
    return f"{text} A score {rule} {cut} counts as {evidence.positive}, so exactly {cut} counts as {tie}."


def limits(evidence: Evidence) -> Section:
    blocks = [Points("Of any audit like this", _ALWAYS), Points("Of this log", _of_this_log(evidence))]
    return Section("limits", "Limits", blocks)


def _of_this_log(evidence: Evidence) -> list[tuple[str, str]]:
    design, results = evidence.design, evidence.results
    # Ratings can have all three, although no one cut-off makes decisions of them.
    raters = design.ratings.raters if design.ratings else ()
    has_outcome, paired = design.has_outcome or "outcome" in raters, evidence.paired or {"human", "model"} <= {*raters}
    points = [
        (evidence.content.synthetic, "The log is synthetic.", "It says nothing about any real person or organisation."),
        (not results.judgements, "There are no decisions.", "Nothing was checked."),
        (not has_outcome, "There is no outcome.", "The log cannot show who was right, or who bears the errors."),
        (
            has_outcome,
            "“Right” means matching the recorded outcome.",
            "If outcomes are recorded unevenly between groups, or the decision itself changes them, the error rates "
            "inherit that.",
        ),
        (
            results.selection is not None,
            f"{selection_in_brief(results.selection)}.",
            "Figures marked † hold only for cases whose outcome was observed. The log cannot show what would have "
            "happened in the others.",
        ),
        (
            not (paired or design.stages),
            "People and the model are not both in it.",
            "It cannot show whether human review helps.",
        ),
        (
            bool(design.stages),
            "Each stage sees only those whom the earlier ones let through.",
            "Equal rates at a later stage do not undo an earlier gap, and need not mean equal treatment: a group that "
            "was screened harder arrives with stronger cases.",
        ),
        (
            design.automatic,
            "People saw only the referred cases.",
            "Unless those are chosen at random, the log cannot show how people would decide the others.",
        ),
        (
            evidence.paired and not {"switch_rate", "advice_agreement_effect"} & evidence.figures.metrics,
            "Agreement is not influence.",
            "These figures do not show whether people followed the model or reached the same view on their own.",
        ),
        (
            not (evidence.attributes or evidence.design.probable),
            "No protected attribute is set.",
            "The log cannot show who is treated worse.",
        ),
        (
            bool(probable := [own.name for own in evidence.design.probable]),
            f"The log has only probabilities of {listed(probable, most=12)}.",
            "Only raw favourable rates are compared across such groups: not errors, nor pairs of attributes.",
        ),
        (
            bool(evidence.attributes),
            f"Only {listed(evidence.attributes + probable, most=12)} "
            f"{'were' if evidence.pairs or probable else 'was'} examined.",
            "Other attributes, and combinations of three or more, were not.",
        ),
    ]
    return [(lead, text) for applies, lead, text in points if applies]
