"""A public version says enough, and nothing that misleads."""

import json

import polars as pl
import pytest

from empath_audit.bundles.disclosure import protect
from empath_audit.bundles.verify import verify
from empath_audit.cli.demo.hiring import UNFAIR_JOB, UNFAIR_RATIO, hiring_log
from empath_audit.cli.demo.lending import write_log
from empath_audit.metrics.results import IDENTITY
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.blocks import notes
from empath_audit.reports.charts.bars import bar_panel
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.figures import Figures
from empath_audit.reports.findings import find
from empath_audit.reports.picture import picture
from empath_audit.reports.summary.answers import answer
from empath_audit.settings.load import load_settings
from support.bundles import forge, sign_again
from support.hiring import hiring_settings
from support.logs import settings
from support.public import audited, published


def decided(tmp_path, **groups):
    """From each group's approvals and cases: the audit, and its public version."""
    rows = [(name, "approve" if row < yes else "decline") for name, (yes, n) in groups.items() for row in range(n)]
    log = pl.DataFrame(rows, ["group", "model"], orient="row")
    own, audit = audited(tmp_path, log, settings({"human": None}, groups=["group"]))
    return own, audit, protect(audit.snapshot, None).content


@pytest.mark.slow
def test_the_demo_shows_most_rates_and_ratios_of_groups_with_100_cases(tmp_path):
    snapshot = audit_once(load_settings(write_log(tmp_path)), exports=["aia"]).snapshot
    public = protect(snapshot, None).content
    large = snapshot.counts.group_by("attribute", "group").agg(pl.sum("n")).filter(pl.col("n") >= 100)
    wanted = snapshot.content.results.figures.drop_nulls("value").join(large, ["attribute", "group"], "semi")
    wanted = wanted.filter(pl.col("events").is_not_null() | pl.col("metric").str.contains("_(rate|ratio)$"))
    shown = wanted.join(public.results.figures.drop_nulls("value"), IDENTITY, "semi", nulls_equal=True)
    said = " ".join(own.answer for own in find(public))
    assert "the comparison of like cases is withheld" in said and "were not compared" not in said
    assert wanted.height > 2000 and shown.height / wanted.height >= 0.85
    # The factors account for the young's raw breach. They are withheld, and that makes it no graver.
    graded = {own.group: own.severity for own in find(public) if own.question == "fairness" and own.group}
    assert graded == {"North": "serious", "under 25": "warning"}


@pytest.mark.slow
def test_a_rate_on_a_redacted_count_is_a_bound_and_its_breach_still_shows(tmp_path):
    own, audit, public = decided(tmp_path, a=(500, 1000), b=(0, 200))
    figures = Figures(public)
    assert figures.get("favourable_rate", "model", "group", "b").text == "at most 5.2%"  # 10 of 10 + 181
    assert figures.get("impact_ratio", "model", "group").text == "at most 0.107"  # over 481 of 481 + 500
    assert next((one.severity, one.group) for one in find(public)) == ("serious", "b")
    bundle = published(own, audit, tmp_path)
    forge(bundle, "reason", None, metric="favourable_rate", group="b")
    assert "cannot be recomputed" in verify(bundle).problems[0]
    forge(bundle, "at_most", None, metric="favourable_rate", group="b")
    forge(bundle, "value", repr(10 / 191), metric="favourable_rate", group="b")
    assert "is not the bound" in verify(bundle).problems[0]


@pytest.mark.slow
def test_a_bound_is_not_taken_for_the_best_group_or_for_a_value(tmp_path):
    own, audit, public = decided(tmp_path, a=(310, 5000), b=(130, 2400), rare=(1, 52))
    figures = Figures(public)
    a, b, rare = figures.by_group("impact_ratio", "model", "group", ["a", "b", "rare"])
    assert (a.text, b.high_group, b.bound, rare.status) == ("1", "a", "", "withheld")
    assert b.point == pytest.approx((130 / 2400) / (310 / 5000), abs=0.02) and "highest rate that is shown" in b.reason
    assert "rare" not in {*public.results.figures["high_group"], *public.results.figures["low_group"]}
    assert figures.get("selection_rate_gap", "model", "group").bound
    assert answer(public, find(public))[0].number.startswith("at most")

    rates = figures.by_group("favourable_rate", "model", "group", ["a", "rare"])
    drawn = picture("Rates", [(rate.group, rate) for rate in rates])
    assert drawn.text(drawn.bars[1]) == "at most 19.6%"
    assert "#c5cdd6" not in bar_panel(drawn).svg  # the colour of the second bar
    assert "at most 19.6%" in interval_panel("Rates", [(rate.group, [rate]) for rate in rates]).svg
    said = " ".join(notes([*rates, a, b, rare, figures.get("selection_rate_gap", "model", "group")]))
    assert (said.count("mark a bound"), said.count("highest rate that is shown")) == (1, 1)

    bundle = published(own, audit, tmp_path, documents=True)
    row = pl.read_csv(bundle / "metrics.csv").row(
        by_predicate=(pl.col("metric") == "favourable_rate") & (pl.col("group") == "rare"), named=True
    )
    assert (row["value"], row["at_most"]) == (None, pytest.approx(10 / 51))
    sections = json.loads((bundle / "aia.json").read_text())["sections"]
    blocks = [block for section in sections for block in section["blocks"]]
    cells = [c for block in blocks for t in block.get("tables", [block]) for row in t.get("rows", ()) for c in row]
    assert {cell["figure"]["value"] for cell in cells if cell["text"].startswith("at most")} == {None}
    assert not [own for own in sections if own["annex"] and {block["kind"] for block in own["blocks"]} == {"omission"}]
    assert verify(bundle).problems == []


def test_of_two_bounds_at_the_top_neither_is_named_the_highest_and_a_breach_still_shows(tmp_path):
    *_, public = decided(tmp_path, a=(399, 400), b=(592, 600), c=(200, 500))
    assert Figures(public).get("impact_ratio", "model", "group").high_group is None
    first = find(public)[0]
    assert (first.severity, first.group, first.figure.bound) == ("serious", "c", "at most ")
    assert first.figure.point >= 0.4 / (592 / 600) and "against at least 98" in first.sentence


def test_verify_works_figures_and_intervals_out_from_the_bands(tmp_path):
    own, audit, _ = decided(tmp_path, a=(500, 1000), b=(300, 900))
    bundle = published(own, audit, tmp_path)
    counts = (bundle / "counts.csv").read_text()
    for forged, fault in ((",301,320,", "but counts.csv gives"), (",295,296,", "cannot be recomputed")):
        (bundle / "counts.csv").write_text(counts.replace(",281,300,", forged))
        sign_again(bundle)
        assert fault in verify(bundle).problems[0]
    (bundle / "counts.csv").write_text(counts)
    forge(bundle, "ci_high", "0.7", metric="impact_ratio", group="b")
    assert "has ci_high 0.7" in verify(bundle).problems[0]


@pytest.mark.parametrize(("group", "status"), [((60, 200), "serious"), ((0, 9), "warning")], ids=["rounded", "unnamed"])
def test_a_finding_that_cannot_be_shown_does_not_vanish(tmp_path, group, status):
    _, audit, public = decided(
        tmp_path,
        a=(4_900, 10_000) if group[0] else (9_000, 10_000),
        c=(490, 1000) if group[0] else (900, 1000),
        b=group,
    )
    assert audit.findings[0].severity == status
    findings = find(public)
    assert "clear" not in {own.severity for own in findings if own.question == "fairness"}
    assert [own.severity for own in findings if "this version cannot show" in own.title] == [status]
    told = answer(public, findings)[0]
    assert (told.status, told.number, told.picture) == (status, "", None)
    assert findings[0].step.startswith("Do not read this as a pass")
    assert not any("More cases" in own.step for own in findings)
    if group[0]:
        ratio = Figures(public).get("impact_ratio", "model", "group", "b")
        assert (ratio.verdict, "Rounding leaves the verdict open" in ratio.reason) == ("insufficient_evidence", True)


def test_stages_and_strata_show_where_a_hiring_tool_is_unfair(tmp_path):
    own, audit = audited(tmp_path, hiring_log(), hiring_settings())
    public = protect(audit.snapshot, None).content
    ours, theirs = Figures(public), Figures(audit.content)
    ratio = ours.get("impact_ratio", "stage:screen", "sex", "Female", UNFAIR_JOB)
    assert ratio.verdict == "breach" and ratio.low < UNFAIR_RATIO < ratio.high
    for metric in ("adjusted_ratio", "refused_share"):
        rounded, exact = (one.get(metric, "stage:screen", "sex", "Female") for one in (ours, theirs))
        assert (
            rounded.low <= exact.low
            and exact.high <= rounded.high
            and rounded.point == pytest.approx(exact.point, abs=0.02)
        )
    assert find(public)[0].stratum == UNFAIR_JOB
    assert verify(published(own, audit, tmp_path)).problems == []
