"""The EU assessment: its risk register, refusals with no person involved, and Article 4a."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from datetime import date

import fastexcel
import jsonschema
import polars as pl
import pytest

from empath_audit.bundles.disclosure import protect
from empath_audit.cli.demo.hiring import UNFAIR_JOB, hiring_log
from empath_audit.errors import SettingsError
from empath_audit.governance.safeguards import safeguards
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.blocks import Declared
from empath_audit.reports.exports.catalogue import AllDeclarations, build, load_declarations
from empath_audit.reports.exports.eu_fria.special import CONDITIONS
from empath_audit.reports.exports.filing import Dossier
from empath_audit.reports.exports.render import render
from empath_audit.reports.figures import Figures
from empath_audit.reports.finding import Finding
from empath_audit.reports.findings import find
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.eu import ANSWERS, OWN_RISK, RATING
from support.hiring import DECLARATIONS, hiring_settings

#: Users' files hold such keys, so these must never change.
WOMEN, UNREVIEWED, NORTH = "equality-5a9fc086e9", "unreviewed-4f53cda1c6", "equality-96b14521be"
LOG = hiring_log()


def audited(log, settings):
    return audit_once(validate(Settings, settings, "settings"), frame=log, exports=["eu-fria"]).snapshot


def dossier_of(snapshot, audience="regulator"):
    return Dossier(snapshot.content, find(snapshot.content), AllDeclarations(), audience)


@pytest.fixture(scope="module")
def snapshot():
    return audited(LOG, hiring_settings())


@pytest.fixture(scope="module")
def dossier(snapshot):
    """With every finding, but the figures by sex alone, since drawing the others takes most of the time."""
    whole, results = dossier_of(snapshot), snapshot.content.results
    figures = results.figures.filter(pl.col("attribute").fill_null("sex") == "sex")
    return replace(whole, content=replace(whole.content, results=replace(results, figures=figures)))


def declaring(dossier, **eu):
    return replace(dossier, declarations=AllDeclarations(**DECLARATIONS, eu=ANSWERS | eu))


def filed(dossier, **eu):
    return build("eu-fria", declaring(dossier, **eu))


def section(filing, key):
    return next(own for own in filing.sections if own.key == key)


def missing(filing):
    return [block.key for block in filing.missing]


@pytest.fixture(scope="module")
def files(snapshot):
    own = declaring(dossier_of(snapshot), risk_ratings={WOMEN: RATING}, other_risks=[OWN_RISK | {"measure": "=1+1"}])
    return render("x", build("eu-fria", own), own, made_on=date(2026, 4, 21), fonts=[])


@pytest.fixture(scope="module")
def draft(snapshot):
    dossier = dossier_of(snapshot)
    return render("x", build("eu-fria", dossier), dossier, made_on=date(2026, 4, 21), fonts=[])


def ratio_in_the_unfair_job():
    rates = dict(LOG.filter(job=UNFAIR_JOB).group_by("sex").agg((pl.col("screen") == "pass").mean()).rows())
    return rates["Female"] / rates["Male"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize("state", ["files", "draft"])
def test_the_first_three_pages_show_the_unfair_jobs_ratio_and_the_unreviewed_share(state, request):
    command, pdf = ["pdftotext", "-raw", "-l", "3", "-", "-"], request.getfixturevalue(state)["x.pdf"]
    text = " ".join(subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode().split())
    assert re.search(rf"Sex “Female” in job “{UNFAIR_JOB}” {ratio_in_the_unfair_job():.3f} ", text)
    assert re.search(rf"{(LOG['screen'] == 'reject').mean():.1%} \([^)]*\) of cases were refused with no person", text)


def test_the_register_is_data_in_the_json_and_the_workbook(files):
    document = json.loads(files["x.json"])
    jsonschema.validate(document, json.loads(files["filing.schema.json"]))
    women, unreviewed, own = document["data"]["risk_register"]
    assert not document["draft"] and [row["rated"] for row in (women, unreviewed, own)] == [True, False, True]
    assert len(women["findings"]) == 2  # the tool's stage and the whole funnel
    assert women["figure"]["value"] == pytest.approx(ratio_in_the_unfair_job())
    assert women["rights"][0] == "Article 21: non-discrimination" and women["declared"]["residual"] == "Medium"
    assert set(unreviewed["declared"].values()) == {None}
    assert (own["source"], own["figure"], own["findings"]) == ("organisation", None, [])

    book = fastexcel.read_excel(files["x.xlsx"])
    sheets = [book.load_sheet(name, header_row=2).to_polars() for name in book.sheet_names if name.startswith("Table")]
    evidence, ratings = (next(one for one in sheets if name in one.columns) for name in ("Who", "Likelihood"))
    assert evidence["Evidence from the log: 95% low"][0] == pytest.approx(women["figure"]["ci_low"])
    assert ratings["Measure"].to_list()[:3] == [RATING["measure"], "Not rated", "=1+1"]


def test_a_serious_risk_makes_a_draft_until_every_part_of_its_rating_is_given(dossier):
    assert missing(filed(dossier)) == [f"eu.risk_ratings.{WOMEN}"]
    partly = filed(dossier, risk_ratings={WOMEN: RATING | {"owner": "TBD"}})
    assert missing(partly) == [f"eu.risk_ratings.{WOMEN}"] and f"{WOMEN}) lacks owner." in " ".join(partly.notes)
    assert missing(filed(dossier, risk_ratings={WOMEN: RATING}, rating_method="")) == ["eu.rating_method"]
    assert missing(filed(dossier, risk_ratings={WOMEN: RATING}, other_risks=[RATING])) == ["eu.other_risks.0"]


def test_the_printed_entries_can_be_pasted_and_rate_nothing_until_filled_in(dossier, tmp_path):
    def pasted(entries):
        (tmp_path / "d.yaml").write_text(f"eu:\n  risk_ratings:\n{entries}\n", encoding="utf-8")
        filing = build("eu-fria", replace(dossier, declarations=load_declarations(tmp_path / "d.yaml")))
        return [row["rated"] for row in filing.data["risk_register"]]

    awkward = [replace(own, title=f"{own.title}: 'a' #1 {{b}}") for own in dossier.findings]
    [note] = (own for own in filed(replace(dossier, findings=awkward)).notes if "paste" in own)
    entries = note.partition("\n")[2]
    assert pasted(entries) == [False, False]
    assert pasted(re.sub(r"(?m)^( {6}\w+:)$", r"\1 ours", entries)) == [True, True]


def test_a_rating_holds_when_another_finding_tells_the_risk_and_is_kept_when_none_does(dossier):
    rated = {WOMEN: RATING | {"risk": "Women in engineering"}}
    later = filed(replace(dossier, findings=dossier.findings[1:]), risk_ratings=rated).data["risk_register"][0]
    assert (later["figure"]["subject"], later["rated"]) == ("final", True)
    gone = filed(replace(dossier, findings=[]), risk_ratings=rated)
    [row] = gone.data["risk_register"]
    assert (row["source"], row["risk"], row["rated"]) == ("earlier_findings", "Women in engineering", True)
    assert "No finding now" in str(section(gone, "register")) and not gone.missing


@pytest.mark.parametrize("key", [NORTH[:-1], NORTH.replace("96b", "69b"), "errors-96b14521be", "R1", "eaee89922b43"])
def test_a_mistyped_key_is_refused_with_its_line(key, tmp_path):
    (tmp_path / "d.yaml").write_text(f"eu:\n  risk_ratings:\n    {key}:\n      severity: High\n")
    with pytest.raises(SettingsError, match=f"line 3: eu.risk_ratings.{key}: no export prints this key"):
        load_declarations(tmp_path / "d.yaml")


def test_a_raw_ratio_is_called_raw_and_has_the_like_for_like_one_beside_it(dossier):
    figures = Figures(dossier.content)
    raw, adjusted = (figures.get(name, "stage:screen", "sex", "Female") for name in ("impact_ratio", "adjusted_ratio"))
    [table, _] = section(filed(replace(dossier, findings=[dossier.findings[0].on(raw)])), "register").tables
    name, *_, alike = table.rows[0][-1].details
    assert (name, alike) == ("Raw impact ratio, against “Male”", f"Like for like: {adjusted.stated}")


def test_findings_on_one_group_are_one_risk_and_faults_in_the_log_are_none(dossier):
    def finding(severity, question, section="fairness", **about):
        return Finding(severity, "Title", f"On {question}, {severity}.", "", section, question=question, **about)

    women = {"attribute": "sex", "group": "Female"}
    findings = [
        finding("serious", "log", "rows", **women),
        finding("serious", "fairness", subject="human", **women),
        finding("warning", "oversight", "patterns", subject="pair", **women),
        finding("warning", "fairness", attribute="sex", group="Male"),
        finding("warning", "fairness", "withheld", attribute="sex"),
        finding("warning", "oversight", "influence", topic="drift"),
        finding("undecided", "fairness", attribute="race"),
    ]
    filing = filed(replace(dossier, findings=findings))
    rows = [(row["key"].partition("-")[0], len(row["findings"])) for row in filing.data["risk_register"]]
    assert rows == [("equality", 3), ("equality", 1), ("reliance", 1)]
    assert all(own.sentence in str(section(filing, "27-1-d")) for own in findings)


@pytest.mark.slow
def test_a_public_version_is_the_same_whatever_is_rated_for_findings_that_it_lacks(snapshot):
    public = dossier_of(protect(snapshot, None), "public")
    hidden = {NORTH: RATING | {"risk": "A small group is refused more often"}}
    assert filed(public, risk_ratings=hidden) == filed(public)
    assert "may list others" in str(section(filed(public), "register"))


def test_a_serious_finding_that_the_public_cannot_be_shown_is_mentioned_and_needs_no_rating():
    log = pl.DataFrame({"model": [0, 0, 1, 1] * 100, "outcome": [0, 1] * 200}).with_columns(human="model", seconds=1)
    columns = {"model": "model", "human": "human", "outcome": "outcome", "response_seconds": "seconds"}
    settings = {"system": "x", "favourable": 1, "columns": columns, "behaviour": {"basis": "legal_obligation"}}
    snapshot = audited(log, settings)
    assert len(filed(dossier_of(snapshot)).missing) == 1  # the rating for rubber-stamping
    filing = filed(dossier_of(protect(snapshot, None), "public"))
    assert "a serious finding on human oversight" in str(section(filing, "register"))
    assert not filing.missing and not filing.data["risk_register"]
    assert "Only that version shows whether" in str(section(filing, "register"))
    assert "audience 'regulator' first" in " ".join(filing.notes)


def test_the_unreviewed_share_follows_the_declared_oversight_with_each_groups_share(dossier):
    own = section(filed(dossier), "27-1-e")
    place = own.blocks.index(Declared("oversight", "Human oversight", DECLARATIONS["oversight"]))
    assert f"{(LOG['screen'] == 'reject').mean():.1%}" in own.blocks[place + 1].text
    figures = [cell.figure for cell in own.cells if cell.figure]
    shares = {one.group: one.value for one in figures if one.metric == "unreviewed_unfavourable_share"}
    assert shares["Female"] == pytest.approx((LOG.filter(sex="Female")["screen"] == "reject").mean())
    assert "eu.automated_decisions" in missing(filed(dossier, automated_decisions=""))


def test_a_log_that_marks_no_unseen_cases_says_that_it_cannot_show_them_and_what_points_to_some():
    log = pl.DataFrame({"model": [0, 0, 1] * 200, "human": [None, 0, 1] * 200})
    settings = {"system": "x", "favourable": 1, "columns": {role: role for role in log.columns}}
    filing = filed(dossier_of(audited(log, settings)))
    for key in ("register", "27-1-e"):
        assert re.search("The log cannot show the share.* 200 of the 600 cases", str(section(filing, key)))


def test_refusals_by_the_model_after_a_persons_knock_out_do_not_pass_for_reviewed():
    log = hiring_log(1_000, knock_out=True)
    filing = filed(dossier_of(audited(log, hiring_settings(True, groups=[], strata=[]))), automated_decisions="")
    assert f"The model refused {log['screen'].eq_missing('reject').mean():.1%}" in str(section(filing, "register"))
    assert missing(filing) == ["eu.automated_decisions"]


@pytest.mark.parametrize(
    ("period", "keyed", "standing", "said"),
    [
        ("2026-Q1", False, "not_met", "stores case ids in clear"),
        ("2026-Q1", True, "declared", "only as keyed hashes"),
        (None, False, "declared", "keeps no store of cases"),
    ],
)
def test_pseudonymisation_is_not_met_while_ids_are_stored_in_clear(dossier, period, keyed, standing, said):
    settings = validate(Settings, hiring_settings(retention={"months": 12}), "settings")
    dossier = replace(dossier, keyed_ids=keyed, safeguards=safeguards(settings, one_off=not period))
    filing = filed(replace(dossier, content=replace(dossier.content, period=period)))
    assert ("delete a record 12 months" in str(filing.sections)) == bool(period)
    standings = {row["key"]: row["standing"] for row in filing.data["article_4a"]["conditions"]}
    assert standings.pop("eu.special_pseudonymisation") == standing and set(standings.values()) == {"declared"}
    assert said in str(section(filing, "4a"))
    assert ("is not met" in str(section(filing, "register"))) == (standing == "not_met")


@pytest.mark.parametrize(
    ("special", "asked", "doubted"),
    [
        ("", ["special_categories"], False),
        ("None", [], True),
        ("sex, Race", CONDITIONS, False),
        ("rase", CONDITIONS, True),
    ],
)
def test_the_conditions_are_asked_where_an_attribute_is_declared_special(dossier, special, asked, doubted):
    filing = filed(dossier, special_categories=special, risk_ratings={WOMEN: RATING}, **dict.fromkeys(CONDITIONS))
    assert missing(filing) == [f"eu.{key}" for key in asked]
    assert ("by name alone may be special" in str(section(filing, "4a"))) == doubted
    assert ("the audit's groups do not have" in " ".join(filing.notes)) == (special == "rase")


def test_the_earlier_single_answer_on_special_data_is_still_shown(dossier):
    filing = filed(dossier, special_categories="", special_category_data="Ethnicity, for two analysts.")
    assert "Ethnicity, for two analysts." in str(section(filing, "4a"))
