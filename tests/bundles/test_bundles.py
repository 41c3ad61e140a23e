"""Signed revisions and exports, and what `empath verify` makes of them."""

import hashlib
import re
import shutil
import subprocess
import sys

import polars as pl
import pytest

import empath_audit
from empath_audit.cli import main
from support.bundles import forge, manifest, sign_again
from support.logs import random_log, settings
from support.nights import Project, in_month, published

LOG = random_log(900).with_columns(pl.col("sex").replace("F", "=F"))


def export(project, out, period="2026-01", *more):
    return "export", "-c", project.config, "--period", period, "--format", "aia", "--out", out, *more


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("bundles"), exports=["aia"])
    project.put("log.csv", LOG)
    project.night("2026-02-20")
    assert main([str(word) for word in export(project, project.folder / "filing")]) == 0
    return project


@pytest.fixture
def own(project, tmp_path):
    """A copy of the project, to change."""
    shutil.copytree(project.folder, tmp_path / "own")
    return Project(tmp_path / "own", exports=["aia"])


@pytest.fixture
def bundle(project, tmp_path):
    return shutil.copytree(project.folder / "filing", tmp_path / "received")


def test_export_shows_its_revision_and_follows_it_in_the_chain(project, bundle, empath):
    revision = project.output / "2026-01/r1"
    assert (bundle / "metrics.csv").read_bytes() == (revision / "metrics.csv").read_bytes()
    link = hashlib.sha256((revision / "manifest.json").read_bytes()).hexdigest()
    assert manifest(bundle)["previous"] == {"number": 1, "name": "2026-01/r1", "manifest_sha256": link}
    assert (revision / "aia.pdf").exists() and not (project.output / "2026-02/provisional/aia.pdf").exists()
    for folder in (bundle, revision, project.output / "2026-02/provisional"):
        status, said = empath("verify", folder)
        assert status == 0, said
        assert "does not show who signed" in said and "need more than counts: auc, brier, ece" in said


def test_export_holds_no_day_case_or_reviewer(bundle):
    text = "".join(path.read_text() for path in bundle.iterdir() if path.suffix in (".csv", ".json", ".html"))
    assert not any(sign in text for sign in ("case-0", "staff-0"))
    # The period's ends, and where drift divides it into halves.
    assert set(re.findall(r"2026-01-(\d\d)", text)) <= {"01", "15", "16", "31"}


@pytest.mark.parametrize("harm", ["change", "remove", "link"])
def test_harm_to_any_file_is_named(bundle, empath, tmp_path, harm):
    for path in sorted(bundle.iterdir()):
        data = path.read_bytes()
        path.unlink()
        if harm == "change":
            path.write_bytes(data + b"\n")
        elif harm == "link":
            (tmp_path / "same").write_bytes(data)
            path.symlink_to(tmp_path / "same")
        status, said = empath("verify", bundle)
        assert (status, path.name in said) == (1, True), said
        path.unlink(missing_ok=True)
        path.write_bytes(data)
    assert empath("verify", bundle)[0] == 0


@pytest.mark.parametrize("name", ["notes.txt", ".hidden", "annex/deeper/manifest.sig"])
def test_added_file_is_named(bundle, empath, name):
    (bundle / name).parent.mkdir(parents=True, exist_ok=True)
    (bundle / name).write_text("")
    status, said = empath("verify", bundle)
    assert (status, f"{name}: it has been added" in said) == (1, True)


def test_pinned_key_tells_the_publisher_from_someone_who_signs_again(project, bundle, empath, tmp_path):
    (tmp_path / "key.pem").write_text(empath("public-key", "-c", project.config)[1])
    status, said = empath("verify", bundle, "--public-key", tmp_path / "key.pem")
    assert (status, "by the pinned key" in said) == (0, True)
    sign_again(bundle)
    assert empath("verify", bundle)[0] == 0
    status, said = empath("verify", bundle, "--public-key", tmp_path / "key.pem")
    assert (status, "the pinned key did not sign" in said) == (1, True)
    assert empath("verify", bundle, "--public-key", bundle / "counts.csv")[0] == 2


@pytest.mark.parametrize(
    ("metric", "subject", "column", "forged"),
    [
        ("tpr", "human", "value", "0.5"),
        ("tpr", "model", "ci_high", "0.999"),
        ("kappa", "pair", "value", None),
        ("empathy_index", "pair", "value", "0.5"),
        ("fpr_gap", "model", "n", "12"),
        ("impact_ratio", "human", "verdict", "breach"),
    ],
)
def test_figure_that_was_altered_and_signed_again_is_named(bundle, empath, metric, subject, column, forged):
    forge(bundle, column, forged, metric=metric, subject=subject)
    status, said = empath("verify", bundle)
    assert (status, f"metrics.csv: {metric} ({subject}" in said) == (1, True), said


def test_figure_altered_in_the_json_alone_is_named(bundle, empath):
    value = pl.read_csv(bundle / "metrics.csv").filter(metric="both_right")["value"][0]
    (bundle / "aia.json").write_text((bundle / "aia.json").read_text().replace(repr(value), "0.99"))
    sign_again(bundle)
    status, said = empath("verify", bundle)
    assert (status, "aia.json: both_right (pair)" in said) == (1, True), said


def test_one_off_audit_is_called_unsigned(tmp_path, empath):
    empath_audit.audit(LOG, settings()).write(tmp_path)
    status, said = empath("verify", tmp_path)
    assert (status, "one-off audit" in said, "The files match the manifest" in said) == (1, True, True)


@pytest.mark.slow
def test_verify_loads_no_pipeline(bundle):
    script = "import sys; from empath_audit.cli import main; print(main(sys.argv[1:]), *sys.modules)"
    said = subprocess.run([sys.executable, "-c", script, "verify", bundle], capture_output=True, text=True).stdout
    status, *modules = said.splitlines()[-1].split()
    assert status == "0" and not {"prefect", "great_expectations", "matplotlib", "typst"} & set(modules)


@pytest.mark.slow
def test_unpublished_period_is_counted_and_an_open_one_says_so(own, empath, tmp_path):
    status, said = empath(*export(own, tmp_path / "year", "2026"))
    assert (status, "still open" in said, manifest(tmp_path / "year")["revision"]) == (0, True, "provisional")
    assert (tmp_path / "year/metrics.csv").read_bytes() == own.one_off(LOG)
    assert empath(*export(own, tmp_path / "week", "2026-W03"))[0] == 0
    assert (manifest(tmp_path / "week")["revision"], manifest(tmp_path / "week")["previous"]["number"]) == (None, 3)


@pytest.mark.slow
def test_empty_and_stale_periods_and_a_used_folder_are_refused(own, empath, tmp_path):
    assert empath(*export(own, tmp_path / "out", "2025-03")) == (
        1,
        "empath: There are no decisions in 2025-03. `empath status` shows what has been loaded.\n",
    )
    for used in (own.folder / "logs", own.config, own.output / "2026-01/r1/inside", own.folder / ".empath/inside"):
        assert empath(*export(own, used))[0] == 2
    own.put("late.csv", in_month(random_log(50, first_id=5000), "2026-01"))
    own.backfill("2026-02-01", "2026-02-20")
    status, said = empath(*export(own, tmp_path / "out"))
    assert (status, "2026-01 is stale" in said, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.slow
def test_new_declarations_reach_exports_and_leave_revisions_alone(own, empath, tmp_path):
    before = own.files()
    (own.folder / "declared.yaml").write_text("organisation: Example Lending\n")
    own.configure(exports=["aia"], declarations="declared.yaml")
    assert published(own.night("2026-02-20")) == [] and own.files() == before
    assert empath(*export(own, tmp_path / "out"))[0] == 0
    assert "Example Lending" in (tmp_path / "out/aia.html").read_text()


@pytest.mark.slow
def test_export_after_an_erasure_still_shows_the_revision(own, empath, tmp_path):
    assert empath("erase", "-c", own.config, "--case", LOG["id"][0], "--yes")[0] == 0
    assert empath(*export(own, tmp_path / "out"))[0] == 0
    assert (tmp_path / "out/counts.csv").read_bytes() == (own.output / "2026-01/r1/counts.csv").read_bytes()
    assert empath("verify", own.output / "2026-01/r1")[0] == 0


@pytest.mark.slow
def test_lost_signing_key_is_not_silently_replaced(own, empath, tmp_path):
    (own.folder / ".empath/keys/signing.key").unlink()
    status, said = empath(*export(own, tmp_path / "out"))
    assert (status, "signing.key is missing" in said, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.slow
def test_period_past_retention_is_exported_from_its_revision_and_never_counted_in_part(own, empath, tmp_path):
    own.configure(retention={"days": 40})
    own.night("2026-02-28")
    before = own.metrics("2026-01")
    own.night("2026-03-20")
    assert empath(*export(own, tmp_path / "out"))[0] == 0
    assert (tmp_path / "out/metrics.csv").read_bytes() == before == own.one_off(in_month(LOG, "2026-01"))
    status, said = empath(*export(own, tmp_path / "quarter", "2026-Q1"))
    assert (status, "Retention has deleted rows" in said) == (1, True)


@pytest.mark.slow
def test_public_ll144_holds_only_its_own_counts_and_keeps_them_through_an_erasure(tmp_path, empath):
    (tmp_path / "declared.yaml").write_text("nyc: {auditor: Example Audits}\n")
    project = Project(tmp_path, groups=["sex", "race"], declarations="declared.yaml")
    project.put("log.csv", random_log(60, days=28).with_columns(race=pl.Series(["Asian"] * 3 + ["White"] * 57)))
    project.night("2026-01-31")
    assert empath("erase", "-c", project.config, "--case", "case-000000", "--yes")[0] == 0
    status, said = empath(
        *export(project, tmp_path / "out", "2026-01", "--format", "nyc-ll144", "--audience", "public")
    )
    assert (status, "demands every count" in said, empath("verify", tmp_path / "out")[0]) == (0, True, 0)
    figures = pl.read_csv(tmp_path / "out/metrics.csv")
    assert figures["metric"].str.starts_with("ll144_").all() and set(figures.filter(group="Asian")["n"]) == {3}
