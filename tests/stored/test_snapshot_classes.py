"""A snapshot names its classes. format-1-classes.json lists the names and fields that the first release could write."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import polars as pl
import pytest

from empath_audit.bundles.snapshot import CLASSES
from empath_audit.bundles.upgrades import upgraded
from empath_audit.storage import parquet_bytes

RELEASED = json.loads(Path(__file__).with_name("format-1-classes.json").read_bytes())
#: What `upgraded` moves elsewhere. test_stored.py checks that it arrives.
MOVED = {
    "metrics.results.Analysis": {"agreement_by_band", "roc", "reliability", "score_histogram", "ratings"},
    "reports.content.ReportInput": {"analysis", "patterns", "thresholds", "daily"},
}


def reachable(hint: Any, within: tuple[Any, ...] = ()) -> Iterator[type]:
    if hint in within:  # a class may hold its own kind
        return
    if is_dataclass(hint):
        yield hint
    for inner in get_type_hints(hint).values() if is_dataclass(hint) else get_args(hint):
        yield from reachable(inner, (*within, hint))


def test_every_class_that_a_snapshot_can_hold_has_a_stored_name():
    assert {inner for kind in CLASSES.values() for inner in reachable(kind)} == set(CLASSES.values())


@pytest.mark.parametrize("stored", RELEASED)
def test_what_was_stored_still_fills_its_class(stored):
    own = {name: {"fields": defaultdict(str)} if name == "analysis" else "" for name in RELEASED[stored]}
    given = set(upgraded({"class": stored.rsplit(".", 1), "fields": own})["fields"]) - MOVED.get(stored, set())
    today = fields(CLASSES[stored])
    required = {field.name for field in today if field.default is MISSING and field.default_factory is MISSING}
    assert required <= given <= {field.name for field in today}


def test_what_only_a_stored_sentence_said_becomes_a_field():
    reasons = ["Some cases have rows that differ in the model's rating or the reference.", None]
    table = base64.b64encode(parquet_bytes(pl.DataFrame({"construct": ["sleep", "mood"], "reason": reasons})))
    own = {"figures": {"table": table}, "caveats": ["They hold for these reviewers only."], "ratings": {"fields": {}}}
    upgraded({"class": ["metrics.results", "Analysis"], "fields": own})
    assert own["few_reviewers"] and own["ratings"]["fields"] == {"conflicting": ["sleep"]}
