"""One night, from the log to the report, the exports and an approved policy."""

import json

import pandas as pd
import polars as pl
import pytest

import empath_audit
from empath_audit.cli import main
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.proposals.approval import current, decide
from empath_audit.proposals.proposal import read_proposals
from empath_audit.settings.load import load_settings
from support.alternatives import SETTINGS, lender
from support.logs import write_settings

BLANKS = {name: pl.when(pl.col("id") % every > 0).then(name) for name, every in (("income", 20), ("product", 13))}
LOG = lender(lean=0.8).with_columns(**BLANKS)
GIVEN = SETTINGS | {"periods": "quarter", "sources": {"decisions": {"path": "*.csv"}}}
LAST = LOG["day"].max()


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alternative")
    LOG[3000:].write_csv(folder / "a.csv")
    LOG[:3000].reverse().write_csv(folder / "b.csv")
    settings = load_settings(write_settings(folder, GIVEN))
    run_cycle(settings, None, LAST)
    return settings


def published(settings, name):
    return json.loads(next(settings.resolve("published").glob(f"*/r1/{name}")).read_bytes())


def exported(settings, out, *flags):
    config = str(settings.base / "audit.yaml")
    assert not main(["export", "--config", config, "--period", "2026-Q1", "--format", "aia", "--out", str(out), *flags])
    assert not main(["verify", str(out)])
    return json.loads((out / "aia.json").read_bytes())["data"]["alternatives"], (out / "aia.html").read_text()


def test_the_period_and_the_proposal_agree_and_the_finding_follows_the_gap(settings):
    record = published(settings, "alternatives.json")
    assert record["result"] == "recommended"
    assert current(settings, "alternative").figures == record
    gap, remedy = (
        own for own in published(settings, "findings.json") if own["group"] == "B" and own["question"] == "fairness"
    )
    assert (gap["severity"], remedy["severity"], remedy["sentence"]) == ("serious", "warning", record["sentence"])


def test_the_approved_policy_decides_without_a_protected_attribute(settings):
    proposal = current(settings, "alternative")
    policy = empath_audit.load_policy(decide(settings, "alternative", proposal.id, approve=True, by="Risk"))
    later = LOG.filter(pl.col("day") > pl.lit(proposal.figures["parts"][2]["first_day"]).str.to_date())
    inputs = later.select("income", "area", "product")
    decided = policy.apply(inputs)["decision"]
    rates = later.with_columns(decided).group_by("group").agg((pl.col("decision") == "approve").mean())["decision"]
    # The test also had some cases of its first day.
    assert rates.min() / rates.max() == pytest.approx(proposal.figures["tested"]["ratio"]["after"], abs=0.02)
    assert decided.null_count() == 0
    assert list(policy.apply(pd.DataFrame(inputs.to_dict(as_series=False)))["decision"]) == decided.to_list()


@pytest.mark.slow
def test_an_export_holds_the_record_and_a_public_one_no_figure_of_it(settings, tmp_path):
    record, page = exported(settings, tmp_path / "full")
    assert record == published(settings, "alternatives.json") and "Which inputs stand in for group" in page
    record, page = exported(settings, tmp_path / "public", "--audience", "public")
    shown = {key for key, value in record.items() if value}
    assert shown == {"sentence", "result", "criteria", "attribute", "families", "by_time", "public"}
    assert "was sought for group" in page and "“area”" not in page


@pytest.mark.slow
def test_switching_the_search_off_takes_its_proposal_away(settings):
    off = load_settings(write_settings(settings.base, GIVEN | {"alternatives": {"search": False}}))
    run_cycle(off, None, LAST)
    assert "alternative" not in [own.kind for own in read_proposals(off)]
