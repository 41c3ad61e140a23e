"""California's and the federal assessment, on logs whose truth is known."""

from dataclasses import replace

import polars as pl
import pytest

from empath_audit.cli.demo.hiring import hiring_log
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.blocks import Text
from empath_audit.reports.exports.ca_ccpa import CcpaDeclarations
from empath_audit.reports.exports.catalogue import AllDeclarations, build
from empath_audit.reports.exports.filing import Dossier
from empath_audit.reports.exports.involvement import unseen
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.exports.us_omb import OmbDeclarations
from empath_audit.reports.findings import find
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.hiring import DECLARATIONS, hiring_settings

FORMATS = ("ca-ccpa", "us-omb")
ANSWERS = DECLARATIONS | {
    "benefits": "Applicants hear within two days, where they used to wait for three weeks.",
    **{
        own.key: {key: f"Our answer on {key}" for key in own.model_fields}
        for own in (CcpaDeclarations, OmbDeclarations)
    },
}
ROW = pl.int_range(400, eager=True)
#: The model refuses every fourth case. People reverse it in every tenth, and `seen` is their decision on half of them.
LOG = pl.DataFrame({"row": ROW}).select(
    model=(pl.col("row") % 4 > 0).cast(int),
    human=((pl.col("row") % 4 > 0) != (pl.col("row") % 10 == 0)).cast(int),
)
LOG = LOG.with_columns(seen=pl.when(pl.int_range(400) < 200).then("human"))


def dossier_of(log, settings):
    content = audit_once(validate(Settings, settings, "settings"), frame=log, logs=()).content
    return Dossier(content, find(content), AllDeclarations(**ANSWERS), "regulator")


def section(filing, key):
    return next(own for own in filing.sections if own.key == key)


def cautions(filing, key):
    return " ".join(own.text for own in section(filing, key).blocks if isinstance(own, Text) and own.caution)


@pytest.fixture(scope="module")
def log():
    return hiring_log(4000)


@pytest.fixture(scope="module")
def funnel(log):
    return dossier_of(log, hiring_settings())


@pytest.mark.parametrize(("name", "own"), [("ca-ccpa", CcpaDeclarations), ("us-omb", OmbDeclarations)])
def test_every_question_is_printed_once_and_only_a_missing_answer_makes_a_draft(funnel, name, own):
    filing = build(name, funnel)
    keys = [block.key for block in filing.declared]
    assert not filing.missing and len(keys) == len(set(keys))
    assert {"benefits", "sign_off.name", *(f"{own.key}.{key}" for key in own.model_fields)} <= set(keys)
    without = build(name, replace(funnel, declarations=AllDeclarations(**ANSWERS | {"recourse": None})))
    assert [block.key for block in without.missing] == ["recourse"]
    states = [row[-1] for part in without.sections for table in part.tables for row in table.rows]
    assert [cell.details for cell in states if cell.text == "Missing"] == [("Recourse",)]


def test_california_counts_everyone_and_sets_the_unseen_refusals_against_human_involvement(funnel, log):
    filing, refused = build("ca-ccpa", funnel), (log["screen"] == "reject").mean()
    assert "holds 4,000 cases" in str(section(filing, "7152-a-3")) and "not persons" in str(section(filing, "7152-a-3"))
    assert f"No person saw {refused:.1%}" in cautions(filing, "7001-e")


def test_the_exception_for_hiring_is_doubted_only_where_the_log_raises_a_difference(funnel):
    assert "must answer them" in cautions(build("ca-ccpa", funnel), "7200")
    assert not cautions(build("ca-ccpa", replace(funnel, findings=[])), "7200")


def test_a_person_who_decided_before_the_system_did_not_review_its_refusal():
    log = hiring_log(1000, knock_out=True)
    dossier = dossier_of(log, hiring_settings(knock_out=True, groups=[], strata=[]))
    said = unseen(Parts(dossier))
    assert said.caution and f"refused {(log['screen'] == 'reject').sum() / 1000:.1%}" in said.text
    assert f"decided {log['screen'].count()} of them" in str(section(build("ca-ccpa", dossier), "7152-a-3"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "caution", "said"),
    [
        ({"columns": {"model": "model"}}, True, "no human decision"),
        ({"columns": {"human": "human"}}, False, "no output of the system"),
        ({"columns": {"human": "human", "model": "model"}}, False, "cannot show that there were none"),
        ({"columns": {"human": "seen", "model": "model"}}, True, "200 of the 400 cases"),
        ({"columns": {"human": "seen", "model": "model"}, "automatic": "blank"}, True, "No person saw 50.0%"),
    ],
)
def test_each_kind_of_log_says_what_it_shows_of_peoples_part(settings, caution, said):
    dossier = dossier_of(LOG, {"system": "s", "favourable": 1} | settings)
    for name, key in zip(FORMATS, ("7001-e", "4-b-v"), strict=True):
        found = [own for own in section(build(name, dossier), key).blocks if isinstance(own, Text) and said in own.text]
        assert [own.caution for own in found] == [caution]


def test_the_risk_is_accepted_beside_the_findings_and_after_the_review(funnel):
    def reviewed(day):
        answers = ANSWERS | {"omb": ANSWERS["omb"] | {"review_date": day}}
        return build("us-omb", replace(funnel, declarations=AllDeclarations(**answers)))

    assert "dated after" in cautions(reviewed("2026-04-21"), "4-b-ii-f")
    filing = reviewed("2026-04-20")
    assert not cautions(filing, "4-b-ii-f")
    signed = str(section(filing, "approval"))
    assert "omb.risk_acceptance" in signed and funnel.findings[0].title in signed
