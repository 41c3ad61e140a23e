"""Stores small synthetic projects as this release writes them. Run it when a format's version rises, and keep the
earlier archives. The keys inside protect nothing.

python tests/stored/freeze.py plain tests/stored/format-3.tar.xz
python tests/stored/freeze.py every-role tests/stored/format-3-every-role.tar.xz
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import polars as pl

from empath_audit.cli import main
from empath_audit.monitoring.register.listing import read_register
from empath_audit.settings.load import load_settings

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.logs import random_log
from support.nights import Project

ROW = pl.int_range(pl.len())


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def keep_bundle(target, log, columns=None, **top):
    """The revision of another project, whose settings rule out those of the stored one."""
    with tempfile.TemporaryDirectory() as other:
        project = Project(Path(other), columns, synthetic=True, **top)
        project.put("1.csv", log)
        project.night("2026-01-31")
        shutil.copytree(project.latest("2026-01"), target)


def plain(folder):
    project = Project(folder, synthetic=True, thresholds={"constraint": "equal_opportunity", "gap": 0.3})
    config, log = ["-c", str(project.config)], random_log(1500, days=31)
    log = log.with_columns(model=pl.when(pl.col("score") >= 0.8).then(pl.lit("approve")).otherwise(pl.lit("decline")))
    project.put("1.csv", log[:1400])
    project.night("2026-01-31")
    project.put("2.csv", log[1400:])
    project.night("2026-02-01")
    assert main(["approve", "thresholds", "--by", "synthetic approver", *config]) == 0
    assert main(["export", "--period", "2026-01", "--format", "eu-fria", "--out", f"{folder}/bundle", *config]) == 0
    assert main(["erase", "--case", "case-000007", "--yes", *config]) == 0
    assert main(["backup", "--out", f"{folder}/backup.zip", *config]) == 0
    referred = log[:200].with_columns(human=pl.when(pl.col("age") > 60).then(pl.lit("refer")).otherwise("human"))
    classes = ["decline", "refer", "approve"]
    keep_bundle(folder / "bundle-of-a-list", referred, classes=classes, favourable=classes[1:])


def every_role(folder):
    """Its bundles have every optional key of `design` between them, and its findings have entries."""
    log = random_log(400, days=31)
    refused = (pl.col("sex") == "F") & (ROW % 3 > 0)
    decided = log.with_columns(human=pl.when(refused).then(pl.lit("decline")).otherwise("human"))
    project = Project(
        folder,
        {"unit": "branch", "override_reason": "reason"},
        synthetic=True,
        groups={"sex": {"reference": "M"}, "race": {"probabilities": {"B": "p_b"}, "area": "branch"}},
        strata=["product"],
        factors=["age"],
        automatic={"name": "model", "values": ["decline"]},
        stages=[
            {"name": "screen", "by": "model", "decision": "model"},
            {"name": "review", "by": "human", "decision": "human"},
        ],
        challengers={"v2": {"score": "score", "at_least": 0.4}},
        outcome_matures_after=5,
        limits={"kappa": {"at_least": 0.7}},
    )
    more = {"branch": ROW % 3, "product": ROW % 2, "reason": pl.lit("policy"), "p_b": ROW % 11 / 10}
    project.put("1.csv", decided.with_columns(**more, human=pl.when(model="approve").then("human")))
    project.night("2026-01-31")
    first, second, *_ = read_register(load_settings(project.config)).items
    signed = ["--by", "synthetic auditor", "-c", str(project.config)]
    action = ["--owner", "synthetic owner", "--action", "Review the refusals", "--due", "2099-01-01"]
    assert main(["findings", first.id, *action, *signed]) == main(["findings", first.id, "--done", *signed]) == 0
    assert main(["findings", second.id, "--accept", "--reason", "The log is invented", *signed]) == 0
    few = {"outcome": None, "score": None, "reviewer": None}
    keep_bundle(
        folder / "bundle-of-labels", log.with_columns(human=pl.when(ROW % 3 == 0).then("human")), few, labelled="random"
    )
    weighted = log.with_columns(w=ROW % 4 + 1)
    keep_bundle(folder / "bundle-of-weights", weighted, {"weight": "w", "score": None}, outcome_matures_after=60)


with tempfile.TemporaryDirectory() as folder:
    {"plain": plain, "every-role": every_role}[sys.argv[1]](Path(folder))
    shutil.rmtree(f"{folder}/logs")
    with tarfile.open(sys.argv[2], "w:xz") as archive:
        archive.add(folder, ".", filter=anonymous)
