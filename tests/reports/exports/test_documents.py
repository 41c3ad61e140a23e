import io
import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import fastexcel
import jsonschema
import matplotlib as mpl
import numpy as np
import polars as pl
import pytest

from empath_audit.errors import SettingsError
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.blocks import Cell, Declared, Section, Table, cell, count, number, words
from empath_audit.reports.exports.aia import document as aia
from empath_audit.reports.exports.catalogue import AllDeclarations
from empath_audit.reports.exports.document import cover, document
from empath_audit.reports.exports.eu_fria import EuDeclarations
from empath_audit.reports.exports.eu_fria import document as eu_fria
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.frame import framed
from empath_audit.reports.exports.render import render
from empath_audit.reports.figures import Figure
from empath_audit.reports.findings import find
from empath_audit.settings.declarations import SignOff
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings

NAMES = ["汉族", "🦊", "العربية الفصحى", "#set page(width: 1pt)", "<script>x</script>", "=1+1", "007", "w" * 150]
DAY = date(2026, 4, 3)
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")


def answers(model):
    return {key: f"Our answer on {key}" for key, field in model.model_fields.items() if field.title}


EU = answers(EuDeclarations) | {"special_categories": "none"}
COMPLETE = AllDeclarations(**answers(AllDeclarations), eu=EU, sign_off=answers(SignOff))


@pytest.fixture(scope="module")
def dossier():
    random = np.random.default_rng(0)
    log = pl.DataFrame({role: random.integers(0, 2, 1600) for role in ("human", "model", "outcome")})
    settings = {"system": "hiring", "favourable": 1, "columns": {r: r for r in log.columns}, "groups": {"g": "g"}}
    log = log.with_columns(g=pl.Series(NAMES * 200))
    content = audit_once(validate(Settings, settings, "settings"), frame=log, logs=()).content
    content = replace(content, period="2026-03", revision="r2", synthetic=True)
    return Dossier(content, find(content), COMPLETE.model_copy(update={"recourse": None}), "regulator")


@pytest.fixture(scope="module", params=[aia, eu_fria], ids=["aia", "eu-fria"])
def files(request, dossier):
    return render("x", framed(request.param.build(dossier), dossier), dossier, made_on=DAY, fonts=[])


def of_blocks(dossier, *blocks, fonts=()):
    return render("x", Filing("T", "S", [Section("s", "Section", blocks)]), dossier, made_on=DAY, fonts=fonts)


def with_figures(dossier, figures):
    content = replace(dossier.content, results=replace(dossier.content.results, figures=figures))
    return replace(dossier, content=content, findings=[])


def pages(files, *flags):
    done = subprocess.run(["pdftotext", *flags, "-", "-"], input=files["x.pdf"], capture_output=True, check=True)
    return done.stdout.decode().rstrip("\f").split("\f")


def test_json_follows_its_schema(files):
    schema, document = json.loads(files["filing.schema.json"]), json.loads(files["x.json"])
    jsonschema.validate(document, schema)
    assert document["draft"] and document["missing"] == [{"key": "recourse", "label": "Recourse"}]
    assert not jsonschema.Draft202012Validator(schema).is_valid(document | {"audience": "anyone"})


@needs_poppler
def test_pdf_has_a_summary_contents_numbers_and_stamps(files):
    text = pages(files, "-raw")
    assert all(word in text[0] for word in ("hiring", "2026-03", "r2", "Synthetic data", "Is anyone treated worse?"))
    assert "Contents" in text[1] and "Regulator" in text[1] and "Missing declarations" in "".join(text[-2:])
    assert all("DRAFT" in page for page in text)
    assert all(f"Page {number} of {len(text)}" in page for number, page in enumerate(text[1:], 2))
    assert b"<pdfaid:part>2" in files["x.pdf"] and b"/Alt" in files["x.pdf"]


@needs_poppler
def test_no_name_is_lost_or_leaves_the_page(files):
    text = "".join(pages(files, "-raw"))
    assert "U+6C49 U+65CF" in text and "U+1F98A" in text and "U+0627" not in text
    assert "#set page(width: 1pt)" in text and "<script>x</script>" in text and "w" * 150 in text.replace("\n", "")
    boxes = pages(files, "-bbox")[0].split("<page ")[1:]
    first, *rest = (max(map(float, re.findall(r'xMax="([\d.]+)"', page))) for page in boxes)
    assert first < 551 and max(rest) < 545  # the summary's margin is at 550, and the others' at 539


def test_html_holds_names_as_text_and_fetches_nothing(files):
    page = files["x.html"].decode()
    assert "汉族" in page and "&lt;script&gt;" in page and "<script" not in page
    assert not re.search(r'(src|href)="(?!#)', page)
    assert 'class="draft"' in page and "Declared by the organisation" in page
    assert not re.search(r"compliant|independent (audit|assess|review)", page, re.IGNORECASE)


def test_only_missing_declarations_make_a_draft(dossier):
    complete = replace(dossier, declarations=COMPLETE)
    assert not aia.build(complete).missing and not eu_fria.build(complete).missing
    blank = eu_fria.build(replace(dossier, declarations=AllDeclarations()))
    asked = [key for model in (AllDeclarations, EuDeclarations, SignOff) for key in answers(model)]
    always = [
        key for key in asked if not key.startswith(("benefits", "response_to_findings", "special_", "rating_method"))
    ]
    assert {block.key.rpartition(".")[2] for block in blank.missing} == {*always, "special_categories"}
    assert b"DRAFT" not in of_blocks(dossier, Declared("k", "Key", "Yes"))["x.html"]


def test_an_approval_older_than_the_evidence_is_pointed_out(dossier):
    def approval(day):
        signed = replace(dossier, content=replace(dossier.content, first_day=DAY, last_day=DAY))
        filing = eu_fria.build(replace(signed, declarations=AllDeclarations(sign_off={"date": day})))
        return str(next(section for section in filing.sections if section.key == "approval"))

    assert "dated before" in approval("2026-04-02") and "dated before" not in approval("2026-04-03")
    dossier = replace(dossier, content=replace(dossier.content, protected=True))
    assert "before the period's end" in approval("2026-04-02")


def test_the_map_points_only_to_evidence_that_is_there(dossier):
    def item(dossier, reference):
        return next(row for row in aia.build(dossier).data["frameworks"] if row["reference"] == reference)

    assert item(dossier, "MEASURE 2.11")["evidence"] == ["fairness"]
    assert item(dossier, "MEASURE 2.3")["evidence"] == ["performance"]
    rates = dossier.content.results.figures.filter(metric="selection_rate")
    assert item(with_figures(dossier, rates), "MEASURE 2.3")["evidence"] == []
    assert item(dossier, "MEASURE 3.3")["missing"] == ["recourse"]
    figures = dossier.content.results.figures.with_columns(status=pl.lit("withheld"))
    hidden = with_figures(dossier, figures)
    assert item(hidden, "MEASURE 2.11")["evidence"] == []


def test_oversight_shows_reliance_or_says_what_the_log_lacks(dossier):
    def oversight(dossier):
        return str(next(section for section in eu_fria.build(dossier).sections if section.key == "27-1-e"))

    assert "columns.human_initial" in oversight(dossier) and "columns.response_seconds" in oversight(dossier)
    figures = dossier.content.results.figures
    added = figures.filter(metric="agreement").with_columns(metric=pl.lit("switch_rate"), value=0.987)
    shown = oversight(with_figures(dossier, pl.concat([figures, added])))
    assert "98.7%" in shown and "columns.human_initial" not in shown


@pytest.mark.slow
def test_the_same_input_gives_the_same_bytes(dossier):
    first, second = (render("x", eu_fria.build(dossier), dossier, made_on=DAY, fonts=[]) for _ in range(2))
    assert first == second


def test_the_workbook_holds_numbers_as_numbers_and_text_as_text(dossier):
    third = Figure("accuracy", "model", value=1 / 3, ci_low=0.25, ci_high=0.5, n=1200, status="ok")
    gap = Figure("accuracy_gap", "model", value=-0.125, status="ok")
    cells = [cell(third), cell(gap), count(1234), count(0), number(0.125, "share")]
    rows = [[words(name), entry] for name, entry in zip(["=1+1", "007", "{=A1}", "汉", "@x"], cells, strict=True)]
    unknown = [[words("a"), count(None)], [words("b"), cell(Figure("accuracy", "model"))]]
    book = of_blocks(dossier, Table("A", ["Group", "V"], rows), Table("B", ["Group", "V"], unknown))["x.xlsx"]
    first, second = (fastexcel.read_excel(book).load_sheet(f"Table {n}", header_row=2).to_polars() for n in (1, 2))
    assert first["Group"].to_list() == ["=1+1", "007", "{=A1}", "汉", "@x"]
    assert first["V"].to_list() == pytest.approx([1 / 3, -12.5, 1234, 0, 0.125], abs=1e-15)
    assert first.select("V: 95% low", "V: 95% high", "V: n").row(0) == (0.25, 0.5, 1200)
    assert second["V"].to_list() == ["withheld", "undefined"]
    with zipfile.ZipFile(io.BytesIO(book)) as parts:
        assert not any(re.search(b"<f[ >]", parts.read(name)) for name in parts.namelist())


def test_the_workbook_reads_no_number_or_dagger_out_of_a_cells_text(dossier):
    observed = Figure("accuracy", "model", value=0.5, ci_low=0.25, ci_high=0.75, status="ok", observed_only=True)
    rows = [[words("a"), cell(observed), Cell("12†")]]
    book = of_blocks(dossier, Table("A", ["Group", "V", "W"], rows))["x.xlsx"]
    sheet = fastexcel.read_excel(book).load_sheet("Table 1", header_row=2).to_polars()
    assert sheet.row(0) == ("a", 0.5, 0.25, 0.75, "observed outcomes only", "12†")


@needs_poppler
def test_long_and_wide_tables_keep_every_cell_and_repeat_their_headings(dossier):
    rows = [[words(f"row{r}"), *(count(100_000 + 100 * r + c) for c in range(20))] for r in range(70)]
    text = pages(of_blocks(dossier, Table("Wide", ["Heading", *map(str, range(20))], rows)), "-raw")
    assert len(set(re.findall(r"1\d\d,\d{3}", " ".join(text)))) == 70 * 20
    assert len(text) > 3 and all("Heading" in page for page in text)


@needs_poppler
def test_a_given_font_prints_what_would_be_a_mark(dossier, tmp_path):
    block = Declared("k", "Key", "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A} and \x01")
    font = Path(mpl.get_data_path(), "fonts", "ttf", "STIXGeneralBol.ttf")
    assert "U+1D56C" in "".join(pages(of_blocks(dossier, block)))
    given = "".join(pages(of_blocks(dossier, block, fonts=[font])))
    assert block.text[0] in given and "U+1D56C" not in given and "U+0001" in given
    (tmp_path / "broken.ttf").write_text("not a font")
    for bad in (tmp_path, tmp_path / "absent"):
        with pytest.raises(SettingsError, match="fonts: "):
            of_blocks(dossier, block, fonts=[bad])


def test_the_cover_does_not_claim_to_be_made_on_the_day_that_the_flows_give_it(dossier):
    def dated(day):
        return dict(cover(document("x", Filing("T", "S", []), dossier, day))["facts"])["Dated"]

    assert dated(DAY) == "2026-04-03" and "may have been made later" in dated(date(2026, 4, 1))


def test_an_open_public_period_gives_no_rate_over_days_that_have_not_come(dossier):
    def text(**changes):
        content = replace(dossier.content, first_day=date(2026, 3, 1), last_day=date(2026, 3, 31), **changes)
        return str(eu_fria.build(replace(dossier, content=content)).sections)

    assert "51.6 for each calendar day" in text(protected=True)
    assert "for each calendar day" not in text(protected=True, revision="provisional")
