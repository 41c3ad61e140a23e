"""The order of findings, their ids, and `findings.json`."""

import hashlib
import json
from dataclasses import replace

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.pipeline.outputs import figures_hash, figures_hash_of
from empath_audit.reports.finding import SEVERITIES, Finding
from empath_audit.reports.findings import find, identified
from support.logs import full_settings, random_log


def refusing(seed, share):
    """People refuse this share of women, and of those over 60, whatever their merit."""
    hit = (pl.col("sex") == "F") | (pl.col("age") > 60)
    unlucky = pl.int_range(pl.len()) % 100 < 100 * share
    log = random_log(8000, seed).with_columns(human=pl.when(hit, unlucky).then(pl.lit("decline")).otherwise("human"))
    return audit(log, full_settings(features="age"))


def test_the_file_lists_the_findings_in_order_and_is_no_part_of_the_figures_hash(tmp_path):
    result = refusing(0, 0.6)
    result.write(tmp_path)
    written = (tmp_path / "findings.json").read_bytes()
    listed = json.loads(written)
    assert " ".join(listed[0]) == (
        "id severity title sentence action metric subject attribute group stratum unit construct affected question"
    )
    assert listed == [{name: getattr(own, name) for name in listed[0]} for own in result.findings]
    outputs = json.loads((tmp_path / "manifest.json").read_text())["outputs"]
    assert outputs.pop("findings.json") == hashlib.sha256(written).hexdigest()
    assert figures_hash_of(outputs) == figures_hash(result._done.content)


def test_findings_are_ranked_by_severity_and_then_by_the_people_affected():
    ranks = [(list(SEVERITIES).index(own.severity), -own.affected) for own in refusing(0, 0.6).findings]
    assert ranks == sorted(ranks)
    assert len({affected for severity, affected in ranks if severity == 1}) > 1


@pytest.mark.slow
def test_a_matter_keeps_its_id_when_its_numbers_change():
    before, after = (refusing(*own).findings for own in ((0, 0.6), (1, 0.7)))
    for section in ("fairness", "patterns", "who-was-right"):
        first, second = (next(own for own in found if own.section == section) for found in (before, after))
        assert first.sentence != second.sentence
        assert first.id == second.id


def test_an_id_follows_from_the_matter_alone():
    one = Finding("warning", "A title", "A sentence.", "Act.", "fairness", "impact_ratio", "human", "sex", "F")
    reworded = replace(one, severity="serious", title="Another", sentence="Other.", section="adjusted", affected=9)
    [first], [second] = identified([one]), identified([reworded])
    assert first.id == second.id
    assert len({own.id for own in identified([one, one, replace(one, group="M"), replace(one, stratum="x")])}) == 4


def test_a_gap_keeps_its_id_whoever_has_the_graver_one():
    people = Finding("warning", "A", "B", "C", "fairness", "impact_ratio", "human", "sex", "F", question="fairness")
    model, together = replace(people, subject="model"), [["human", "model"]]

    def ids(findings, populations):
        return [own.id for own in identified(findings, populations)]

    assert ids([people], together) == ids([model], together)
    assert ids([people], [["human"], ["model"]]) != ids([model], [["human"], ["model"]])  # on different cases
    assert ids([people, model], together) == ids([model, people], together)[::-1]


@pytest.mark.slow
def test_every_finding_of_a_report_has_an_id_of_its_own(content, any_log):
    ids = [own.id for own in find(content(any_log))]
    assert all(ids)
    assert len(set(ids)) == len(ids)
