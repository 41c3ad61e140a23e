"""Limits on any metric: their settings, their verdicts, and how each stands."""

import numpy as np
import polars as pl
import pytest

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.rules import require_sound_limits
from empath_audit.analyses.limits.standing import standings
from empath_audit.analyses.limits.verdicts import with_verdicts
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import Limit
from empath_audit.metrics.results import FIGURES
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.judge import judge_settings

OPEN = "insufficient_evidence"
KAPPA = Limit("kappa", at_least=0.7)


def settings(limits, **top):
    found = validate(Settings, judge_settings(limits=limits, favourable="pass", **top), "settings")
    require_sound_limits(found)
    return found


def table(*rows):
    """Each row is its interval and whatever else differs from an overall kappa."""
    usual = {"metric": "kappa", "subject": "pair", "n": 400, "status": "ok"}
    middle = lambda low, high: None if low is None else (low + high) / 2  # noqa: E731
    full = [usual | {"value": middle(low, high), "ci_low": low, "ci_high": high} | rest for low, high, rest in rows]
    return pl.DataFrame(full, FIGURES)


def verdicts(figures, *limits):
    return with_verdicts(figures, LimitBook.of({}, limits))["verdict"].to_list()


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"kappa": 0.7}, "limits.kappa: say which way this limit goes"),
        ({"fpr_gapp": 0.1}, "rename it to 'fpr_gap'"),
        ({"kapa": {"at_least": 0.7}}, "limits.kapa: unknown metric. Rename it to 'kappa'"),
        ({"kappa": {"atleast": 0.7}}, "limits.kappa.atleast: unknown key. Rename it to 'at_least'"),
        ({"kappa": {"subject": "pair"}}, "give at_least, at_most or both"),
        ({"kappa": {"at_least": 70}}, "must be from −1 to 1. For a percentage, write 0.7 or 70%"),
        ({"fpr": {"at_most": -0.1}}, "must be from 0 to 1"),
        ({"impact_ratio": 80}, "from 0 to 1"),
        ({"kappa": {"at_least": "nan"}}, "finite"),
        ({"kappa": {"at_least": 0.8, "at_most": 0.7}}, r"at_least \(0.8\) is above at_most \(0.7\)"),
        ({"accuracy": {"at_least": 0.7, "subject": "modle"}}, "no subject 'modle'. Rename it to 'model'"),
        ({"accuracy": {"at_least": 0.7, "subject": "final"}}, "no subject 'final'. Use 'human' or 'model'"),
        ({"kappa": {"at_least": 0.7, "subject": "model"}}, "never given for 'model'. Use 'pair'"),
        ({"accuracy_change": {"at_least": 0}}, "only if `subject` names it"),
        ({"kappa": [{"at_least": 0.7}, {"at_most": 0.9}]}, "two limits are for the same subject"),
        ({"impact_ratio": {"at_most": 0.9}}, "Give at_least alone"),
    ],
)
def test_mistake_is_named_before_a_row_is_read(limits, said):
    with pytest.raises(SettingsError, match=said):
        settings(limits)


def test_percentages_are_shares_with_either_sign():
    [limit] = settings({"accuracy_difference": {"at_least": "-2%", "at_most": "2,5 %"}}).stated_limits
    assert limit.ends == (-0.02, 0.025)


def test_long_form_of_a_bare_number_is_the_same_setting():
    bare = settings({"impact_ratio": 0.9, "fpr_gap": "10%"})
    long = settings({"impact_ratio": {"at_least": 0.9}, "fpr_gap": [{"at_most": 0.1}]})
    assert bare.effective["limits"] == bare.limits_in_force == {"impact_ratio": 0.9, "fpr_gap": 0.1}
    assert "limits" not in settings({}).effective
    assert (long.hash, long.limits_in_force) == (bare.hash, bare.limits_in_force)


@pytest.mark.parametrize(
    ("limit", "low", "high", "verdict"),
    [
        (KAPPA, 0.7, 0.8, "within"),
        (KAPPA, 0.6, 0.7, OPEN),
        (KAPPA, 0.6, 0.699, "breach"),
        (Limit("kappa", -0.1, 0.1), -0.1, 0.1, "within"),
        (Limit("kappa", -0.1, 0.1), -0.2, 0.2, OPEN),
        (Limit("kappa", -0.1, 0.1), -0.3, -0.2, "breach"),
        (Limit("kappa", -0.1, 0.1), 0.2, 0.3, "breach"),
    ],
)
def test_verdict_needs_the_whole_interval_on_one_side(limit, low, high, verdict):
    assert verdicts(table((low, high, {})), limit) == [verdict]


def test_groups_get_no_verdict_where_there_is_a_figure_for_everyone():
    figures = table((0.8, 0.9, {}), (0.1, 0.2, {"attribute": "sex", "group": "F"}))
    assert verdicts(figures, KAPPA) == ["within", None]


def test_forty_groups_exactly_at_the_limit_seldom_breach_it():
    """With no allowance, 64% of these logs would: 1 - 0.975 ** 40."""
    logs, groups = 200, 40
    value = 0.9 + 0.05 * np.random.default_rng(0).standard_normal(logs * groups)
    rest = {"metric": "reference_ratio", "subject": "model", "attribute": "a"}
    figures = table(
        *(
            (own - 0.098, own + 0.098, rest | {"construct": str(at // groups), "group": str(at % groups)})
            for at, own in enumerate(value)
        )
    )
    judged = with_verdicts(figures, LimitBook.of({}, [Limit("reference_ratio", 0.9)]))
    assert judged.filter(verdict="breach")["construct"].n_unique() <= 0.05 * logs
    assert figures.filter(pl.col("ci_high") < 0.9)["construct"].n_unique() > 0.5 * logs


def test_figure_without_an_interval_is_judged_only_if_it_describes_the_log():
    assert verdicts(table((None, None, {"value": 0.9})), KAPPA) == [OPEN]
    scored = table((None, None, {"metric": "tone_scored", "value": 0.9}))
    assert verdicts(scored, Limit("tone_scored", 0.95)) == ["breach"]


def test_subjects_own_limit_wins_and_only_a_named_challenger_is_judged():
    subjects = ("human", "model", "human_initial", "challenger:a", "challenger:b")
    figures = table(*((0.8, 0.85, {"metric": "accuracy", "subject": own}) for own in subjects))
    limits = [Limit("accuracy", 0.7), *(Limit("accuracy", 0.9, subject=own) for own in ("model", "challenger:b"))]
    assert verdicts(figures, *limits) == ["within", "breach", None, None, "breach"]


def test_verdict_of_another_kind_stays_and_the_limit_is_still_checked():
    figures = table((0.2, 0.3, {"metric": "accuracy_difference", "verdict": "model_better"}))
    limit = Limit("accuracy_difference", at_most=0.1)
    assert verdicts(figures, limit) == ["model_better"]
    assert [own.state for own in standings(figures, [limit])] == ["breached"]


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [(None, None, {"status": "undefined"})],
        [(0.9, 1.0, {"status": "small_sample"})],
        [(None, None, {"status": "withheld"}), (0.9, 1.0, {"attribute": "sex", "group": "F"})],
        [(0.9, 1.0, {"construct": "mood"}), (None, None, {"construct": "sleep", "status": "undefined"})],
        [(0.9, 1.0, {"attribute": "sex", "group": "F", "status": "small_sample"})],
    ],
)
def test_limit_that_cannot_be_checked_is_not_met(rows):
    assert [own.state for own in standings(table(*rows), [KAPPA])] == ["unchecked"]
