from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

import empath_audit
from empath_audit.analyses.stand_in.analysis import ADVANTAGE, NOT_RANDOM, TOO_FEW, WIN_RATE
from empath_audit.analyses.stand_in.duels import Duels, discoveries
from empath_audit.bundles.snapshot import Snapshot, pack, storable, unpack
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.stand_in.section import section
from support.logs import figure
from support.panel import panel_log, panel_settings, people_of
from support.public import audited, metrics, published


def from_rows(log, margin, *, rated):
    """The win rate and the advantage probability, as the paper defines them."""

    def score(label, others):
        if rated:  # the root does not change who is closer
            return -sum((Fraction(str(label)) - Fraction(str(other))) ** 2 for other in others)
        return np.mean([label == other for other in others])

    leads = []
    for person in people_of(log):
        own = []
        for row in log.drop_nulls([person, "judge"]).iter_rows(named=True):
            if others := [row[name] for name in people_of(log) if name != person and row[name] is not None]:
                own.append(np.sign(float(score(row[person], others) - score(row["judge"], others))))
        leads += [np.array(own)] * (len(own) >= 30)
    p = [ttest_1samp(own, margin, alternative="less").pvalue for own in leads]
    return multipletests(p, 0.05, "fdr_by")[0].mean(), np.mean([(own <= 0).mean() for own in leads])


def figures(result):
    return [figure(result.metrics, metric, "pair")["value"] for metric in (WIN_RATE, ADVANTAGE)]


def finding(result):
    [found] = [own for own in result.findings if own.section == "stand_in"]
    return found


@pytest.mark.parametrize("rated", [False, True])
def test_both_shapes_of_log_give_the_test_on_rows(rated):
    log = panel_log(260, 7, judge=0.73, accuracy=0.7, classes=4, blank=0.3)
    # One person has too few cases, the model skipped some, and tenths make ties that floats would miss.
    log = log.with_columns(p6=pl.when(pl.col("id") < 20).then("p6"), judge=pl.when(pl.col("id") % 11 > 0).then("judge"))
    log = log.with_columns((pl.exclude("id") / 10).round(1)) if rated else log
    given = panel_settings(log, 4, stand_in_margin=0.12, **({"scale": {"min": 0, "max": 1}} if rated else {}))
    long = log.unpivot(people_of(log), index=["id", "judge"]).drop_nulls("value")
    columns = {"case_id": "id", "model": "judge", "human": "value", "reviewer": "variable"}
    expected = from_rows(log, 0.12, rated=rated)

    assert 0 < expected[0] < 1
    assert figures(empath_audit.audit(log, given)) == pytest.approx(expected)
    by_row = empath_audit.audit(long, given | {"key": ["case_id", "reviewer"], "columns": columns})
    assert figures(by_row) == pytest.approx(expected)


def test_p_values_and_rejections_are_those_of_scipy_and_statsmodels():
    d = np.random.default_rng(0).choice([-1, 0, 1], (200, 6, 60), p=[0.15, 0.7, 0.15])
    duels = Duels(np.full((200, 6), 60), (d > 0).sum(axis=2), (d < 0).sum(axis=2))
    p = ttest_1samp(d, 0.15, axis=2, alternative="less").pvalue

    assert duels.p_values(0.15) == pytest.approx(p)
    assert discoveries(p).tolist() == [multipletests(own, 0.05, "fdr_by")[0].sum() for own in p]


def alike(n, person_closer, model_closer):
    return Duels(*(np.full(3, own) for own in (n, person_closer, model_closer)))


def test_a_run_without_variance_is_as_likely_as_it_would_be_at_the_margin():
    assert alike(30, 0, 0).p_values(0.1) == pytest.approx(0.9**30)
    assert not alike(30, 0, 0).passes(0.1)
    assert alike(60, 0, 0).passes(0.1)
    assert not alike(1000, 0, 0).passes(0)
    assert alike(30, 0, 30).passes(0)
    assert (alike(30, 30, 0).wins(0.2), alike(30, 30, 0).losses(0.2)) == (0, 3)


def test_two_errors_in_fifty_pass_the_t_test_but_not_the_score_test():
    """A judge that errs on a tenth of cases does this well 11% of the time."""
    assert alike(50, 2, 0).wins(0.1) == 3
    assert not alike(50, 2, 0).passes(0.1)


@pytest.mark.parametrize("margin", [0.1, 0.15, 0.2])
@pytest.mark.parametrize("n", [30, 50, 100, 300])
def test_under_5_percent_pass_at_the_margin_even_if_people_never_differ(margin, n):
    errors = np.random.default_rng(n).binomial(n, margin, (4000, 1)).repeat(3, axis=1)
    assert Duels(np.full_like(errors, n), errors, 0 * errors).passes(margin).mean() < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "judge", "severity", "said"),
    [(400, 0.9, "note", "not equality"), (400, 0.55, "warning", "clearly lead"), (32, 0.8, "undecided", "no proof")],
)
def test_a_judge_passes_fails_or_is_left_open(n, judge, severity, said):
    log = panel_log(n, judge=judge)
    found = finding(empath_audit.audit(log, panel_settings(log, labelled="random")))

    assert found.severity == severity
    assert said in found.sentence
    assert "margin of 0.1 (the default" in found.sentence


def test_a_decision_log_gets_only_a_note_that_keeps_review_in_place():
    log = panel_log(400, judge=0.55)
    result = empath_audit.audit(log, panel_settings(log))
    found, blocks = finding(result), section(Evidence(result._done.content)).blocks

    assert blocks[2].columns[-1] == "Model with a person: Cohen's kappa"
    assert found.severity == "note"
    assert "stand in" not in found.title + found.sentence + found.action
    assert "no ground for removing a person's review" in found.sentence


@pytest.mark.slow
@pytest.mark.parametrize(("people", "labelled", "why"), [(2, "random", TOO_FEW), (3, "by_model", NOT_RANDOM)])
def test_a_refusal_gives_its_reason(people, labelled, why):
    log = panel_log(100, people)
    result = empath_audit.audit(log, panel_settings(log, labelled=labelled))

    assert figures(result) == [None, None]
    assert figure(result.metrics, WIN_RATE, "pair")["reason"] == why
    assert why in finding(result).sentence


def test_a_public_export_withholds_the_test(tmp_path):
    log = panel_log(200)
    settings, audit = audited(tmp_path, log, panel_settings(log, stand_in_margin=0.2))
    rows = metrics(published(settings, audit, tmp_path)).filter(pl.col("metric").is_in([WIN_RATE, ADVANTAGE]))
    content = storable(audit.content)

    assert rows.select("status", "value", "n").rows() == [("withheld", None, None)] * 2
    assert unpack(pack(Snapshot(content, pl.DataFrame({"n": [1]})))).content.results.details[-1].tests[0].wins == 3
