"""A judge's log in a project, and people who label its review queue."""

import polars as pl

from empath_audit.cli import main
from empath_audit.settings.load import load_settings
from support.judge import judge_settings
from support.logs import write_settings
from support.nights import Project

DAY, PERIOD = "2026-02-01", "2026-01"


class Labelling(Project):
    def __init__(self, folder, **top):
        self.folder, self.output = folder, folder / "published"
        self.configure(**top)

    def configure(self, **top):
        given = judge_settings(sources={"decisions": {"path": "logs/*.csv"}}, labelled="random") | top
        self.given = {key: value for key, value in given.items() if value is not None}
        self.config = write_settings(self.folder, self.given)

    def copy(self, folder):
        return Labelling(super().copy(folder).folder, **self.given)

    @property
    def settings(self):
        return load_settings(self.config)

    def command(self, name, *arguments):
        return main([name, "-c", str(self.config), *map(str, arguments)])

    def queued(self):
        return pl.read_parquet(self.settings.paths.queue)["case_id"].to_list()

    def sheet(self, *flags):
        (path := self.folder / "out.xlsx").unlink(missing_ok=True)
        assert self.command("review", "--out", path, *flags) == 0
        return pl.read_excel(path, drop_empty_cols=False, infer_schema_length=0)

    def send_back(self, sheet, by="Ada"):
        sheet.write_csv(path := self.folder / "back.csv")
        return self.command("review", "--in", path, "--by", by)

    def report(self):
        return (self.latest(PERIOD) / "report.html").read_text()


def from_truth(sheet, log, **columns):
    """Each named column of the sheet is filled from a column of the log."""
    return sheet.with_columns(
        pl.col("case").replace_strict(log["id"], log[own]).alias(name)
        for name, own in (columns or {"verdict": "truth"}).items()
    )


def holding(log, cases, **columns):
    """The log as it would be if it held those cases' labels itself."""
    return log.with_columns(
        pl.when(pl.col("id").is_in(list(cases))).then(own).otherwise(name).alias(name)
        for name, own in (columns or {"human": "truth"}).items()
    )
