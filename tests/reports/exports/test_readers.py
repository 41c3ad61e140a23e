"""No file of any export speaks to the operator, and its reader still learns of each limit."""

import ast
import html
import json
import re
import subprocess
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import jsonschema
import polars as pl
import pytest
import yaml

from empath_audit import analyses, metrics
from empath_audit.bundles.snapshot import unpack
from empath_audit.cli.demo.hiring import hiring_log
from empath_audit.governance.deletion import open_warehouse
from empath_audit.metrics.doubt import Doubt
from empath_audit.pipeline.export_bundle import write_export
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.exports import render
from empath_audit.reports.exports.readers import for_readers
from empath_audit.reports.html import render_report
from empath_audit.settings.export_formats import FORMATS
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.publications import last_snapshot
from support.hiring import hiring_settings
from support.logs import settings, write_settings
from support.referral import grey_zone, lender

ADVICE = re.compile(
    r"`|(?<![\w-])--[a-z]{3}|\bempath [a-z]+ "
    r"|\b(columns|sources|scope|groups|exports|sign_off|eu|nyc|canada)\.[a-z_]{3}"
    r"|outcome_matures_after|outcome_observed_when|\b(audit|declarations)\.yaml|\b(Set|Map) (the )?[a-z]+[._]"
    r"|audit again|[Aa]udit a longer|in the (settings|declarations)\b"
)
#: The keys of the JSON that name things for programs.
NAMES = ("key", "svg", "data", "figure")
SEXES = {"A": "Male", "B": "Female"}
HARM = {"type": "radiogroup", "name": "harm-RS", "title": {"default": "How much harm?"}}
QUESTIONNAIRE = {
    "pages": [
        {"name": "welcome", "elements": [{"type": "html", "name": "hello", "html": "Toy Assessment v9.1"}]},
        {
            "name": "risks",
            "title": "Risks",
            "elements": [HARM | {"choices": [{"value": "item1-4", "text": {"default": "Much"}}]}],
        },
    ]
}


def bare():
    """No outcome or factor, copied and blank decisions, and a group that means none."""
    log = grey_zone(2500).with_row_index().with_columns(pl.col("group").replace(SEXES))
    log = log.with_columns(
        group=pl.when(pl.col("index") % 20 == 0).then(pl.lit("Unknown")).otherwise("group"),
        human=pl.when(pl.col("index") % 7 > 0).then("human"),
    )
    return log, settings({"score": "score"}, groups={"sex": "group"})


def misfit():
    """A route that no case has, a reference that no group is, and factors that cannot be used."""
    top = {"groups": {"sex": {"name": "group", "reference": "Z"}}, "factors": ["flat"]}
    return grey_zone(400).with_columns(pl.col("group").replace(SEXES), flat=1), lender(
        automatic={"name": "route", "values": ["robot"]}, **top
    )


def funnel():
    """Some cases skip a stage, and some have none."""
    log, row = hiring_log(1500).drop("race"), pl.int_range(pl.len())
    log = log.with_columns(
        screen=pl.when(row % 30 > 0).then("screen"), shortlist=pl.when(row % 11 > 0).then("shortlist")
    )
    return log, hiring_settings(groups=["sex"])


def words(value):
    if isinstance(value, dict):
        return [text for key, own in value.items() if key not in NAMES for text in words(own)]
    return [text for own in value for text in words(own)] if isinstance(value, list) else [str(value)]


def text_of(path):
    match path.suffix:
        case ".json":
            return "\n".join(words(json.loads(path.read_bytes())))
        case ".html":
            return html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", path.read_text()))
        case ".xlsx":
            with zipfile.ZipFile(path) as book:
                cells = re.findall(r"<t[^>]*>([^<]*)", book.read("xl/sharedStrings.xml").decode())
            keys = re.compile(r"[\w.]+(: \S+)?")  # the sheet of declarations names each row by its key
            return html.unescape("\n".join(own for own in cells if not keys.fullmatch(own)))
        case ".pdf" if path.stat().st_size:
            return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
    return path.read_text()


def exported(config, snapshot, name, out):
    """What the command says, and all the words of the export, which hold no advice."""
    said = "\n".join(write_export(config, snapshot, None, name, "regulator", out, lambda folder: None))
    document = json.loads((out / f"{name}.json").read_bytes())
    jsonschema.validate(document, json.loads((out / "filing.schema.json").read_bytes()))
    assert len(document["page"]["answers"]) == 4
    texts = {path.name: text_of(path) for path in out.iterdir() if path.name != "filing.schema.json"}
    found = {
        file: text[max(0, m.start() - 60) : m.end() + 30] for file, text in texts.items() if (m := ADVICE.search(text))
    }
    assert not found, name
    return said, texts[f"{name}.json"]


@pytest.fixture
def no_pdf(monkeypatch):
    """A PDF is typeset from the JSON, and takes most of the time."""
    monkeypatch.setattr(render, "pdf", lambda document, fonts: (b"", 0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "limit", "advice"),
    [
        (bare, "may be copies of the model's", "`automatic`"),
        (misfit, "No case is marked “robot”", "Check the `values` of `automatic`"),
        (funnel, "The first stage is blank for", "fill in the first stage with `query`"),
    ],
)
def test_no_format_speaks_to_the_operator(tmp_path, request, make, limit, advice):
    log, given = make()
    (tmp_path / "survey.json").write_text(json.dumps(QUESTIONNAIRE))
    (tmp_path / "answers.json").write_text(json.dumps({"version": "v9.1", "data": {}}))
    canada = {"questionnaire": "survey.json", "answers": "answers.json"}
    (tmp_path / "declarations.yaml").write_text(yaml.safe_dump({"canada": canada}))
    config = load_settings(write_settings(tmp_path, given | {"declarations": "declarations.yaml"}))
    done = audit_once(config, frame=log, exports=list(FORMATS))
    assert advice.replace("`", "") in re.sub("</?code>|`", "", render_report(done.content, done.findings))
    if make is not funnel:
        request.getfixturevalue("no_pdf")
    for name in FORMATS:
        said, text = exported(config, done.snapshot, name, tmp_path / name)
        assert advice in said and (limit in text or name == "summary"), name


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 2, 3])
def test_nor_does_an_export_of_what_an_earlier_release_stored(tmp_path, no_pdf, number):
    with tarfile.open(Path(__file__).parents[2] / "stored" / f"format-{number}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    config = load_settings(tmp_path / "audit.yaml")
    with open_warehouse(config) as warehouse:
        snapshot = unpack(last_snapshot(warehouse, "2026-01"))
    stored = (
        "Rows that have vanished from a.csv, and still count: 7. If they should not, run `empath withdraw`.",
        "b.csv was withdrawn on 2026-02-01, with the reason “a test file”.",
        "c.csv: a warning of a kind that is not listed. Set sources.decisions.encoding.",
    )
    accounting = replace(snapshot.content.accounting, warnings=stored, doubts=())
    accounting = accounting.doubting([Doubt("In age, 999 is odd. Set `missing`.", "999 may be a code", ("human",))])
    snapshot = replace(snapshot, content=replace(snapshot.content, accounting=accounting))
    for name in ("summary", "aia"):
        said, text = exported(config, snapshot, name, tmp_path / f"new-{name}")
    assert stored[0] in said and stored[2] in said and "Set `missing`" in said
    for told in ("and still count: 7.", stored[1], "1 further warning", "999 may be a code."):
        assert told in text


def test_every_reason_that_an_analysis_gives_for_a_figure_has_words_for_a_reader(content):
    """They are stored with the figures, so each that names a setting must be listed."""
    root = Path(analyses.__file__).parent
    files = [*(root / "adjusted" / f"{name}.py" for name in ("factor_pairs", "factors", "within"))]
    files += [root / "ratings/collapse.py", Path(metrics.__file__).with_name("selection.py")]
    reasons = [
        "".join(part.value if isinstance(part, ast.Constant) else "80" for part in getattr(value, "values", [value]))
        for path in files
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.Assign) and isinstance(value := node.value, ast.Constant | ast.JoinedStr)
        if isinstance(getattr(value, "value", ""), str)
    ]
    reasons = [own.replace("Under 80 ", "Under 80% ") for own in reasons if ADVICE.search(own)]
    given = content("human only")
    figures = given.results.figures.head(1).drop("reason").join(pl.DataFrame({"reason": reasons}), how="cross")
    told = for_readers(replace(given, results=replace(given.results, figures=figures))).results.figures["reason"]
    assert len(reasons) >= 10 and not [own for own in told if ADVICE.search(own)]
