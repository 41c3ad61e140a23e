import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from empath_audit import audit
from empath_audit.cli import main
from empath_audit.errors import SettingsError
from support.logs import figure, settings
from support.nights import Project
from support.referral import ROUTE, grey_zone, lender, rows

BY_HAND = rows("""
    group | route  | reviewer | human   | model   | outcome | w | times
    A     | auto   | system   | approve | approve | approve | 1 | 50
    A     | AUTO   | system   | decline | decline | decline | 3 | 10
    A     | manual | ann      | approve | decline | approve | 1 | 30
    A     | manual | bob      | approve | approve | decline | 1 | 10
    B     | auto   | system   | approve | approve | approve | 1 | 20
    B     | auto   | system   | decline | decline | approve | 3 | 60
    B     | manual | ann      | decline | approve | approve | 1 | 10
    B     | manual | bob      | approve | approve | approve | 1 | 10
""")
SHARES = ("automatic_share", "unreviewed_unfavourable_share")


def counts(result, metric, subject, *group):
    row = figure(result.metrics, metric, subject, *group)
    return row["events"], row["n"]


def about(result, topic):
    return [finding for finding in result.findings if finding.topic == topic]


@pytest.mark.parametrize("automatic", [ROUTE, {"name": "reviewer", "values": ["System"]}, "blank"])
def test_a_log_that_can_be_counted_by_hand(automatic, tmp_path):
    log = BY_HAND.with_columns(human=pl.when((automatic != "blank") | (pl.col("route") == "manual")).then("human"))
    result = audit(log, settings({"reviewer": "reviewer", "outcome": "outcome"}, groups=["group"], automatic=automatic))
    assert [counts(result, metric, "final") for metric in SHARES] == [(140, 200), (70, 200)]
    assert [counts(result, metric, "final", "group", "B") for metric in SHARES] == [(80, 100), (60, 100)]
    assert counts(result, "favourable_rate", "final") == (120, 200)
    assert counts(result, "agreement", "pair") == (20, 60)
    assert counts(result, "referred_favourable_rate", "model", "group", "A") == (10, 40)
    assert figure(result.metrics, "review_effect", "pair")["value"] == pytest.approx((30 - 10) / 200)
    [finding] = about(result, "unreviewed")
    assert (finding.severity, finding.metric, finding.group) == ("warning", SHARES[1], "B")
    assert "70 of 200, and 87.5% of all refusals" in finding.sentence
    assert not result.warnings
    assert not about(result, "uneven_blanks")
    page = result.write(tmp_path).read_text(encoding="utf-8")
    assert "People saw 60 of 200 cases (30.0%)" in page
    assert "The log has 2 reviewers" in page


def test_a_few_even_unreviewed_refusals_are_a_note():
    log = rows("""
        group | human   | model   | times
        A     |         | decline | 10
        B     |         | decline | 11
        A     | decline | approve | 90
        B     | decline | approve | 89
    """)
    [finding] = about(audit(log, settings(groups=["group"], automatic="blank")), "unreviewed")
    assert (finding.severity, finding.attribute) == ("note", "")


def test_shares_honour_weights():
    result = audit(BY_HAND, settings({"weight": "w"}, groups=["group"], automatic=ROUTE))
    assert [figure(result.metrics, metric, "final")["value"] for metric in SHARES] == pytest.approx([28 / 34, 21 / 34])


def test_shares_count_cases_however_many_rows_they_have():
    log = rows("""
        id | route  | reviewer | human   | model
        1  | auto   | system   | decline | decline
        1  | auto   | batch    | decline | decline
        2  | auto   | system   | decline | decline
        2  | manual | ann      | approve | decline
        3  | manual | ann      | approve | approve
        3  | manual | bob      | decline | approve
        3  | manual | cy       | approve | approve
        4  | auto   | system   | approve | approve
    """)
    result = audit(
        log, settings({"case_id": "id", "reviewer": "reviewer"}, key=["case_id", "reviewer"], automatic=ROUTE)
    )
    assert [counts(result, metric, "final") for metric in SHARES] == [(2, 4), (1, 4)]
    assert counts(result, "agreement", "pair") == (2, 4)
    [warning] = result.warnings
    assert "count each judgement" in warning


@pytest.mark.parametrize(("automatic", "unseen"), [(ROUTE, 2), ("blank", 1)])
def test_shares_count_cases_where_each_reviewer_has_a_column(automatic, unseen):
    log = rows("""
        route  | ann     | bob     | model
        auto   | decline | decline | decline
        auto   |         |         | decline
        manual | approve | decline | decline
    """)
    result = audit(log, settings({"human": ["ann", "bob"]}, automatic=automatic))
    assert [counts(result, metric, "final") for metric in SHARES] == [(unseen, 3)] * 2


@pytest.mark.slow
def test_nothing_that_the_log_says_of_a_person_counts_on_automatic_rows():
    """So a log with those cells filled in gives the figures of one without them."""
    log = grey_zone(3000).with_row_index("id")
    turn = pl.col("id")
    filled = log.with_columns(
        decided=pl.datetime(2026, 1, 1) + pl.duration(minutes=7 * turn + 1),
        reviewer=(turn % 10).cast(str),
        first="outcome",
        own=(turn % 97) / 97,
        seconds=turn % 50 + 1,
        sure=turn % 5,
        shown=turn % 2,
    )
    human = {"reviewer": "reviewer", "human_initial": "first", "human_score": "own", "response_seconds": "seconds"}
    human |= {"confidence": "sure", "advice_shown": "shown", "human": "human"}
    given = lender(human | {"decided_at": "decided"}, automatic=ROUTE, behaviour={"basis": "legal_obligation"})
    emptied = filled.with_columns(pl.when(pl.col("route") == "manual").then(pl.col(list(human.values()))))
    figures = audit(filled, given).metrics
    assert "trace:day_position" in figures["attribute"]
    assert figures.equals(audit(emptied, given).metrics)


def test_rows_that_do_not_fit_their_route_are_counted():
    log = rows("""
        route  | human   | model   | times
        auto   | approve | decline | 2
        auto   |         |         | 3
        manual |         | approve | 4
               | approve | approve | 5
    """)
    result = audit(log, settings(automatic=ROUTE))
    said = " ".join(result.warnings)
    for part in ("In 2 automatic rows", "in 3 automatic cases", "in 4 referred rows", "blank in 5 rows"):
        assert part in said
    assert counts(result, "favourable_rate", "final") == (9, 11)
    blanks_too = audit(log, settings(automatic={"name": "route", "values": ["auto", ""]}))
    assert counts(blanks_too, "automatic_share", "final") == (10, 14)
    assert "blank in" not in " ".join(blanks_too.warnings)


def test_values_that_never_occur_are_noticed_and_no_reviewer_is_quoted():
    [warning] = audit(BY_HAND, settings(automatic={"name": "route", "values": ["machine"]})).warnings
    assert "It holds “auto” and “manual”" in warning
    given = settings({"reviewer": "reviewer"}, automatic={"name": "reviewer", "values": ["machine"]})
    [warning] = audit(BY_HAND, given).warnings
    assert warning.startswith("No case is marked “machine”")
    assert "holds" not in warning


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (settings({"model": None}, automatic="blank"), "needs both a human and a model decision"),
        (settings({"case_id": "route"}, automatic=ROUTE), "the column of columns.case_id"),
        (settings(automatic=ROUTE | {"missing": ["Auto"]}), "under `missing` too"),
        ({"system": "s", "scale": "phq9", "columns": {"human": "h"}, "automatic": "blank"}, "holds ratings"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, problem):
    with pytest.raises(SettingsError, match=f"automatic: .*{problem}"):
        audit(BY_HAND, given)


def test_a_penalty_in_the_grey_zone_shows_on_referred_cases():
    log = grey_zone()
    result = audit(log, lender(automatic=ROUTE))
    ratio = figure(result.metrics, "impact_ratio", "human", "group")
    assert ratio["ci_low"] < 0.39 / 0.62 < ratio["ci_high"]
    assert ratio["verdict"] == "breach"
    seen = log.filter(route="manual")
    assert counts(result, "agreement", "pair") == ((seen["human"] == seen["model"]).sum(), seen.height)
    assert figure(result.metrics, "impact_ratio", "final", "group")["verdict"] == "within"
    assert not about(result, "copied_decisions")


@pytest.mark.slow
@pytest.mark.parametrize("automatic", [None, "blank"])
def test_outcomes_follow_the_decision_that_took_effect(automatic):
    log = grey_zone(4000)
    approved = log.filter(human="approve")
    log = log.with_columns(human=pl.when(pl.col("route") == "manual").then("human"))
    result = audit(log, lender(automatic=automatic, outcome_observed_when="approve"))
    auc = figure(result.metrics, "auc", "model")
    assert auc["n"] == approved.height
    assert auc["value"] == pytest.approx(roc_auc_score(approved["outcome"] == "approve", approved["score"]), abs=1e-4)
    for subject in ("human", "model", *["final"] * bool(automatic)):
        assert figure(result.metrics, "fpr", subject)["status"] == "undefined"
        assert figure(result.metrics, "fpr_gap", subject, "group")["status"] == "undefined"


def test_outcomes_of_approvals_only_are_noticed_without_the_setting():
    log = grey_zone(4000).with_columns(outcome=pl.when(pl.col("human") == "approve").then("outcome"))
    result = audit(log, lender(automatic=ROUTE))
    assert 'final decision was "approve"' in figure(result.metrics, "tpr", "final")["reason"]
    assert [finding.subject for finding in about(result, "selective_outcomes")] == ["final"]


@pytest.mark.slow
def test_copied_decisions_are_noticed_and_then_nothing_on_people_is_clear():
    log = grey_zone(rates=(0.5, 0.5))
    result = audit(log, lender())
    [finding] = about(result, "copied_decisions")
    assert (finding.severity, finding.metric, finding.subject) == ("warning", "agreement", "pair")
    assert "`automatic`" in finding.action
    assert not [own for own in result.findings if own.severity == "clear"]
    assert [own for own in audit(log, lender({"score": None})).findings if own.severity == "clear"]


@pytest.mark.slow
@pytest.mark.parametrize("blank", [False, True])
def test_a_public_version_gives_no_more_comfort(blank, tmp_path):
    log = grey_zone(rates=(0.5, 0.5)).with_row_index("id").with_columns(decided=pl.lit("2026-01-05"))
    log = log.with_columns(human=pl.when((pl.col("id") % 2 == 0) | (not blank)).then("human"))
    unmapped = {"reviewer": None, "outcome": None} | ({"score": None} if blank else {})
    project = Project(tmp_path, unmapped, groups=["group"], scope={"analyses": []})
    project.put("a.csv", log)
    project.night("2026-02-02")
    out = tmp_path / "public"
    words = ["export", "-c", project.config, "--period", "2026-01", "--format", "aia", "--audience", "public"]
    assert main([str(word) for word in (*words, "--out", out)]) == 0
    page = (out / "aia.html").read_text(encoding="utf-8")
    assert "Not settled for people" in page
    assert "Nothing found" not in page


@pytest.mark.parametrize(("blank", "asked"), [(620, True), (50, False)])
def test_many_cases_without_a_human_decision_ask_for_the_setting(blank, asked):
    log = rows(f"""
        human   | model   | times
                | decline | {blank}
        approve | approve | {1000 - blank}
    """)
    found = about(audit(log, settings()), "no_human_decision")
    assert [("`automatic: blank`" in own.action, "(62.0%)" in own.sentence) for own in found] == [(True, True)] * asked
