"""Finds the decisions, the score and the outcome. Each needs a name that says whose it is, and values that fit."""

from collections import defaultdict

from empath_audit.cli.init import words as w
from empath_audit.cli.init.profiles import Profile, agreement, separation, share, varies_within
from empath_audit.cli.init.proposal import ProposedSettings
from empath_audit.settings.columns import MAX_RATERS
from empath_audit.settings.scales import MAX_CONSTRUCTS

AGREES = 0.2  # kappa or correlation
_PREDICTS, _GIVES = 0.3, 0.99  # as `separation` measures them
_WHO = w.PEOPLE | w.MODEL | w.PERSON_OR_MODEL
_WHAT = w.DECISION | w.ANSWER | w.PREDICTED
_TRUE = w.TRUTH | w.OUTCOME


def side(column: Profile) -> str | None:
    """Whose column its name says that it is: `human`, `model`, or None."""
    if column.has(w.MODEL):
        # `llm_rater` is a model, but `rater_with_llm` and `expert_system` could be either.
        plays_a_part = column.words[0] in w.MODEL and not column.has(w.PEOPLE - w.REVIEWERS)
        return "model" if plays_a_part or not column.has(w.PEOPLE) else None
    if column.has(w.PEOPLE):
        return "human"
    return "model" if column.has(w.PREDICTED) and not column.has(w.PERSON_OR_SUBJECT | w.PERSON_OR_MODEL) else None


def is_shadow(column: Profile, found: ProposedSettings) -> bool:
    """Whether its name says that it is of a second model. The only one is the model, whatever it is called."""
    others = (own for own in found.columns if not own.has(w.SHADOWS | w.ABOUT - w.CHANCE))
    return column.has(w.SHADOWS) and any(side(own) == "model" or own.means(w.SCORE, w.SCORE_KINDS) for own in others)


def may_decide(column: Profile) -> bool:
    """Whether it has the values of a decision or a rating, and no name such as `override_reason`."""
    return (len(column.labels) > 1 or column.within(-100, 100)) and not column.has(w.ABOUT) and not column.counts_rows


def is_borne_out(column: Profile, found: ProposedSettings) -> bool:
    """Whether its values are verdicts, or agree with another decision. Two columns of people's names do neither."""
    return column.verdicts or any(
        _bears_out(other, column) for other in found.columns if other is not column and may_decide(other)
    )


def _bears_out(other: Profile, column: Profile) -> bool:
    if other.has(w.EVENTS):  # which may run either way
        return abs(agreement(column, other)) >= AGREES
    if {column.words, other.words} == {("human",), ("model",)} and column.labels.keys() == other.labels.keys():
        return agreement(column, other) > -_GIVES  # or else they flag which of the two decided
    named = other.has(_WHAT | _TRUE) or side(other) not in (None, side(column)) or are_raters([column, other])
    return named and agreement(column, other) >= AGREES


def are_raters(columns: list[Profile], who: w.Words = w.PEOPLE | w.PERSON_OR_MODEL) -> bool:
    """Whether the names differ only in a number or a letter after the person, as `rater_1` and `rater_2` do."""

    def unnumbered(column: Profile) -> tuple[str, ...] | None:
        for at, word in enumerate(column.words[1:], 1):
            if (word.isdigit() or len(word) == 1) and column.words[at - 1] in who:
                return column.words[:at] + column.words[at + 1 :]
        return None

    names = set(map(unnumbered, columns))
    return 1 < len(columns) <= MAX_RATERS and len(names) == 1 and None not in names


def _topic(column: Profile) -> tuple[str, ...]:
    """What is judged: `fluency` in `human_fluency_score`."""
    return tuple(word for word in column.besides(_WHO | _WHAT | w.FINAL) if len(word) > 1)


def _is_decision_of(whose: str, column: Profile, found: ProposedSettings) -> bool:
    if side(column) != whose or column.has(w.TRUTH | w.INITIAL | w.ANY_PROTECTED):
        return False
    if whose == "human" and column.has(w.PREDICTED - {"prediction"}):  # advice to whoever decides
        return False
    if column.has(w.JUDGEMENTS) and column.has({"status"}):  # often of a check on the decision
        return False
    named = column.words[-1] in w.DECISION | w.PREDICTED or (column.has(w.PREDICTED) and column.has(w.DECISION))
    if named and column.labels and (column.has(_WHO) or not _topic(column)):
        return True
    if not _topic(column):
        plain = column.has(w.CORE_MODEL | w.REVIEWERS | {"human"}) and column.has(w.RATING) and column.graded
        return plain or is_borne_out(column, found)
    return any(
        _topic(other) == _topic(column) and may_decide(other) and agreement(column, other) >= AGREES
        for other in found.columns
        if side(other) != whose and (side(other) or other.has(w.TRUTH))
    )


def _same_scale(one: Profile, other: Profile) -> bool:
    (low, high), (other_low, other_high) = one.span, other.span
    return min(high, other_high) - max(low, other_low) >= 0.4 * (max(high, other_high) - min(low, other_low))


def _take_human(found: ProposedSettings, pool: list[Profile]) -> None:
    humans = [column for column in pool if _is_decision_of("human", column, found)]
    if "human" not in found.roles and are_raters(humans):
        # One who agrees with nobody is a rater all the same.
        found.raters = [c for c in pool if c is humans[0] or (side(c) == "human" and are_raters([humans[0], c]))]
        found.roles["human"] = found.raters[0]
    found.take("human", lambda c: c.has(w.FINAL), lambda c: not _are_raters_with(c, pool), among=humans)
    case, reviewer = found.roles.get("case_id"), found.roles.get("reviewer")
    if case and reviewer and found.cases_repeat:  # only a reviewer's own answer differs between the reviewers of a case
        keys = [case, *filter(None, [found.roles.get("construct")])]
        found.take("human", lambda c: c.means(w.DECISION | w.ANSWER) and varies_within(c, *keys) > 0, among=pool)


def _are_raters_with(column: Profile, pool: list[Profile]) -> bool:
    return any(are_raters([column, other]) for other in pool if other is not column)


def _take_constructs(found: ProposedSettings, pool: list[Profile]) -> None:
    topics: dict[str, dict[str, list[Profile]]] = defaultdict(lambda: defaultdict(list))
    for column in pool:
        if (whose := side(column) or ("model" if column.has(w.JUDGES) else None)) and _topic(column):
            topics[" ".join(_topic(column))][whose].append(column)
    pairs = {
        topic: {whose: columns[0] for whose, columns in sides.items()}
        for topic, sides in topics.items()
        if [len(columns) for columns in sides.values()] == [1, 1] and _same_scale(*sides["human"], *sides["model"])
    }
    if 1 < len(pairs) <= MAX_CONSTRUCTS and any(agreement(*pair.values()) >= AGREES for pair in pairs.values()):
        found.constructs = pairs


def _is_graded_work(column: Profile, found: ProposedSettings) -> bool:
    """As `model_answer` and `reference_answer` are, beside a `judge_verdict` that has other labels."""
    return column.has(w.WORK) and any(
        other.has(w.GRADING) and may_decide(other) and other.labels.keys() != column.labels.keys()
        for other in found.columns
    )


def take_deciders(found: ProposedSettings) -> None:
    usable = [column for column in found.free if may_decide(column) and not _is_graded_work(column, found)]
    usable = [column for column in usable if not is_shadow(column, found)]
    classes = [column for column in usable if not column.graded]
    numbers = [column for column in usable if column.graded]
    _take_human(found, classes)
    found.take("model", lambda c: _is_decision_of("model", c, found), among=classes)
    if found.deciders or any(c.means(_TRUE | w.EVENTS, _WHAT) and len(c.labels) == 2 for c in classes):
        # Beside classes, numbers are scores, unless they are codes.
        numbers = [
            c for c in numbers if c.labels and c.whole and not c.has(w.RATING) and c.has(w.DECISION | w.PREDICTED)
        ]
    else:
        _take_constructs(found, numbers)
    if found.constructs:
        return
    _take_human(found, numbers)
    if not found.deciders or found.ratings:
        _take_outcome(found, [c for c in numbers if all(_same_scale(c, other) for other in found.deciders)])
    rated = [column for column in found.deciders if column.graded]
    found.take(
        "model",
        lambda c: (
            _is_decision_of("model", c, found)
            and (_same_scale(c, rated[0]) if rated else c.labels and c.whole and not c.has(w.SCORE))
        ),
        among=numbers,
    )
    if not found.ratings:
        _take_score(found)
        _take_unowned(found, classes)
        _take_outcome(found, classes)


def _take_unowned(found: ProposedSettings, pool: list[Profile]) -> None:
    """A `decision` that names nobody is a person's if the log has a model too, which sometimes decides otherwise."""
    model, score = found.roles.get("model"), found.roles.get("score")

    def not_the_models(column: Profile) -> bool:
        if model:
            return 0 < share(column.cells == model.cells) < 1
        return score is not None and separation(score, column) < _GIVES

    nouns = w.DECISION - {"label", "diagnosis", "disposition"} | {"call", "answer"}
    found.take(
        "human_initial",
        lambda c: (
            c.means(w.INITIAL, nouns | w.DECISION | w.PEOPLE)
            and c.has(nouns | w.DECISION)
            and side(c) == "human"
            and not c.has(w.REVIEWERS)
        ),
        lambda c: c.means(w.INITIAL, nouns) and c.has(nouns) and not_the_models(c),
        among=pool,
    )
    if not any(side(column) == "human" for column in pool if column in found.free) and (
        model or found.roles.keys() & {"reviewer", "human_initial"}
    ):
        found.take("human", lambda c: c.means({"decision", "verdict"}, w.FINAL) and not_the_models(c), among=pool)
    if "human" not in found.roles:
        found.roles.pop("human_initial", None)


def _take_outcome(found: ProposedSettings, pool: list[Profile]) -> None:
    def is_no_decision(column: Profile) -> bool:
        """An `outcome` of approve or decline is often just the final decision."""
        human = found.roles.get("human")
        if human and share(column.cells == human.cells) == 1:
            return False
        return not column.verdicts or (human is not None and "model" in found.roles and not column.besides(w.OUTCOME))

    found.take(
        "outcome",
        lambda c: c.means(w.TRUTH, _WHAT | {"ground", "standard"}) and (len(c.words) > 1 or is_borne_out(c, found)),
        lambda c: c.means({"outcome"}, {"observed"}) and not c.graded and is_no_decision(c),
        lambda c: (
            not c.graded and 2 * sum(bool(w.RESULTS.fullmatch(v.replace("_", " "))) for v in c.labels) >= len(c.labels)
        ),
        lambda c: c.has(w.EVENTS) and c.coded and len(c.labels) == 2,
        lambda c: c.means({"target"}, w.DECISION | w.RATING) and (c.yes_no or is_borne_out(c, found)),
        among=[column for column in pool if side(column) is None],
    )


def may_be_score(column: Profile) -> bool:
    """A chance of belonging to a group, such as BISG's `p_white`, is no score."""
    return column.graded and not column.has(w.ANY_PROTECTED | w.TRUTH | w.ID | w.WHEN | {"bisg"})


def _take_score(found: ProposedSettings) -> None:
    model = found.roles.get("model")
    answers = [
        c
        for c in found.columns
        if len(c.labels) == 2 and may_decide(c) and (side(c) or c.has(_WHAT | _TRUE | w.EVENTS))
    ]
    names = w.SCORE | w.PREDICTED | w.CONFIDENCE | {"risk"}
    pool = [
        c
        for c in found.free
        if may_be_score(c)
        and c.has(names)
        and not is_shadow(c, found)
        and side(c) != "human"
        and not c.has(w.INPUT_SCORES | w.PERSON_OR_MODEL | w.PERSON_OR_SUBJECT)
        and (side(c) == "model" or not c.has(w.CONFIDENCE | w.PEOPLE))
    ]
    known = w.MODEL | w.PREDICTED | w.SCORE_KINDS
    if model:
        if len(model.labels) == 2:  # with more classes, nothing says which one a score is for
            found.take(
                "score",
                lambda c: side(c) == "model" and separation(c, model) >= _GIVES,
                lambda c: separation(c, model) >= _GIVES,
                lambda c: c.means(w.SCORE, known) and separation(c, model) >= 2 * _PREDICTS,
                among=pool,
            )
        return

    def predicts(column: Profile) -> bool:
        return any(separation(column, answer) >= _PREDICTS for answer in answers)

    found.take(
        "score",
        lambda c: c.means(w.SCORE, known) and side(c) == "model",
        # Confidence in one of two answers is never below a half.
        lambda c: c.means(w.CONFIDENCE, w.MODEL) and c.span[0] < c.span[1] / 4 and predicts(c),
        lambda c: c.means(w.SCORE, known) and (c.within(0, 1) or c.has(w.SCORE_KINDS)) and predicts(c),
        lambda c: (
            (c.has(w.CHANCE) or side(c) == "model") and not c.has(w.CONFIDENCE) and c.within(0, 1) and predicts(c)
        ),
        among=pool,
    )
