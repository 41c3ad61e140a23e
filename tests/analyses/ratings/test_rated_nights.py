"""A log of ratings through the warehouse: nights, late references, restatement, erasure, exports."""

from datetime import date

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from empath_audit.cli.demo.ratings import ratings_log
from empath_audit.errors import SettingsError
from empath_audit.storage import csv_bytes
from support.logs import write_settings
from support.nights import Project, published

pytestmark = pytest.mark.slow

COMMON = {"system": "ratings", "groups": ["sex"], "favourable": "below cutoff"}
IDS = {"case_id": "text_id", "decided_at": "rated_on"}
SOURCES = {"decisions": {"path": "logs/*.csv"}, "outcomes": {"path": "late/*.csv"}}
RATED = {"human": "clinician_rating", "model": "model_rating", "outcome": "reference"}
LONG = {
    "key": ["case_id", "reviewer"],
    "constructs": {"PHQ-9": {"scale": "phq9"}, "GAD-7": {"scale": {"min": 0, "max": 21}}},
    "columns": IDS | RATED | {"reviewer": "clinician", "construct": "instrument", "text_origin": "written_by"},
}
WIDE = {
    "columns": IDS,
    "constructs": {
        name: {"scale": name} | {role: f"{column}_{name}" for role, column in RATED.items()}
        for name in ("PHQ-9", "GAD-7")
    },
}


class Rated(Project):
    def configure(self, columns=None, **top):
        self.given = COMMON | {"sources": SOURCES} | top | {"columns": columns}
        self.config = write_settings(self.folder, self.given)

    def matches(self, rows):
        settings = {key: value for key, value in self.given.items() if key != "sources"}
        return self.metrics("2026-01") == csv_bytes(audit(rows, settings).metrics)

    def command(self, name, *arguments):
        return main([name, "-c", str(self.config), *map(str, arguments)])

    def export(self, audience):
        out = self.folder / audience
        assert (
            self.command("export", "--period", "2026-01", "--format", "aia", "--audience", audience, "--out", out) == 0
        )
        return out


@pytest.fixture(scope="module")
def log():
    return ratings_log(1).filter(pl.col("rated_on") < date(2026, 1, 13), pl.col("clinician_rating") < 99)


def test_a_long_log_from_first_night_to_verified_export(tmp_path, log):
    project = Rated(tmp_path, **LONG)
    unknown = log.with_columns(reference=pl.lit(None, pl.Int64))
    for name, rows in unknown.partition_by("instrument", as_dict=True).items():
        project.put(f"{name[0]}.csv", rows.reverse())
    assert published(project.night("2026-01-31")) == ["2026-01/r1"]
    assert project.matches(unknown)

    references = log.select("text_id", "instrument", "reference").unique()
    project.put("1.csv", references.with_columns(pl.col("instrument").str.to_lowercase()), into="late")
    assert published(project.backfill("2026-01-01", "2026-01-31")) == ["2026-01/r2"]
    assert project.matches(log)
    assert (
        f"Outcomes that arrived or changed: {references.height}"
        in (project.latest("2026-01") / "report.html").read_text()
    )

    assert project.command("status") == 0
    for audience in ("regulator", "public"):
        assert main(["verify", str(project.export(audience))]) == 0
    public = pl.read_csv(tmp_path / "public" / "metrics.csv", infer_schema=False)
    assert public.filter(pl.col("construct").is_not_null(), pl.col("value").is_not_null()).is_empty()
    assert main(["verify", str(project.latest("2026-01"))]) == 0

    assert project.command("erase", "--case", "T00001", "--yes") == 0
    this = (pl.col("text_id") == "T00002") & (pl.col("instrument") == "GAD-7")
    corrected = log.with_columns(model_rating=pl.when(this).then(21).otherwise("model_rating"))
    project.put("later.csv", corrected.filter(this))
    assert published(project.night("2026-01-31")) == ["2026-01/r3"]
    assert project.matches(corrected.filter(pl.col("text_id") != "T00001"))


def test_late_references_of_a_wide_log_do_not_erase_each_other(tmp_path, log):
    wide = log.pivot(
        "instrument", index=["text_id", "rated_on", "sex"], values=list(RATED.values()), aggregate_function="first"
    )
    project = Rated(tmp_path, **WIDE)
    project.put("1.csv", wide.drop("reference_PHQ-9", "reference_GAD-7"))
    project.put("1.csv", wide.select("text_id", "reference_PHQ-9"), into="late")
    project.night("2026-01-31")
    project.put("2.csv", wide.head(50).select("text_id", "reference_GAD-7"), into="late")
    # The first file is rewritten with the other construct alone.
    project.put("1.csv", wide.select("text_id", "reference_GAD-7"), into="late")
    assert published(project.night("2026-01-31")) == ["2026-01/r2"]
    assert project.matches(wide)
    for audience in ("regulator", "public"):
        assert main(["verify", str(project.export(audience))]) == 0

    (tmp_path / "logs" / "1.csv").rename(tmp_path / "gone.csv")
    project.put("2.csv", wide.clear())
    narrower = {name: own | {"scale": {"min": 0, "max": 12, "cutoff": 5}} for name, own in WIDE["constructs"].items()}
    project.configure(IDS, constructs=narrower, max_bad_share=1)
    with pytest.raises(SettingsError, match="off its scale of 0 to 12"):
        project.night("2026-01-31")


def test_a_breach_at_any_cut_off_raises_an_alert(tmp_path, log, capsys):
    rows = log.filter(instrument="PHQ-9").unique("text_id").with_columns(gad=20 * (pl.col("sex") == "male"))
    project = Rated(
        tmp_path,
        IDS,
        sources={"decisions": {"path": "logs/*.csv"}},
        constructs={"PHQ-9": {"scale": "phq9", "model": "model_rating"}, "GAD-7": {"scale": "gad7", "model": "gad"}},
    )
    project.put("1.csv", rows)
    assert project.night("2026-01-31").breached
    project.command("status")
    said = " ".join(capsys.readouterr().out.split())
    assert "at the cut-off of “GAD-7”" in said
    assert "“PHQ-9”" not in said
