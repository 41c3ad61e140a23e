"""The JSON Schema for editors agrees with the loader."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from empath_audit import SettingsError
from empath_audit.cli import main
from empath_audit.cli.demo import hiring, lending, ratings
from empath_audit.reports.exports.catalogue import AllDeclarations
from empath_audit.settings.load import load_settings
from empath_audit.settings.schema import SCHEMA, generate
from support.logs import random_log, write

ROOT = Path(__file__).parents[2]
LEAST = {"system": "s", "columns": {"human": "h"}}
EDITOR = Draft7Validator(json.loads(SCHEMA.read_bytes()))


def faults(text):
    """As an editor reads it: typed, and with names as text. What a snippet leaves out is filled in."""
    return [error.message for error in EDITOR.iter_errors(json.loads(json.dumps(LEAST | yaml.safe_load(text))))]


def test_the_shipped_schema_is_current():
    Draft7Validator.check_schema(EDITOR.schema)
    assert SCHEMA.read_text(encoding="utf-8") == generate(), (
        "Run: python -c \"from empath_audit.settings.schema import *; SCHEMA.write_text(generate(), 'utf-8')\""
    )


def test_every_key_is_described():
    sections = [one.get("anyOf", [one])[0] for one in EDITOR.schema["definitions"].values()]
    keys = [item for section in (EDITOR.schema, *sections) for item in section["properties"].items()]
    assert len(keys) > 100
    assert [key for key, field in keys if not field.get("description")] == []


def test_examples_docs_and_demos_fit():
    examples = [path.read_text(encoding="utf-8") for path in ROOT.glob("examples/*/audit.yaml")]
    pages = [path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))]
    blocks = [block for page in pages for block in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)]
    snippets = [block for block in blocks if not set(yaml.safe_load(block)) <= set(AllDeclarations.model_fields)]
    assert len(examples) >= 8 and len(snippets) >= 15
    texts = (*examples, *snippets, lending.SETTINGS, ratings._SETTINGS, hiring._SETTINGS)
    assert {text: found for text in texts if (found := faults(text))} == {}


def test_init_points_editors_to_a_schema_that_its_settings_fit(tmp_path):
    random_log(100).write_csv(tmp_path / "log.csv")
    config = tmp_path / "project" / "audit.yaml"
    assert main(["init", str(tmp_path / "log.csv"), "-c", str(config)]) == 0
    text = config.read_text(encoding="utf-8")
    named = re.match(r"# yaml-language-server: \$schema=(\S+)\n", text)[1]
    assert (config.parent / named).read_bytes() == SCHEMA.read_bytes()
    assert faults(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "system: 2026\nsynthetic: 'Yes'\nperiods: week\nkey: case_id\nmin_group: '010'\nretention:",
        "columns: {human: {name: 7, missing: null, values: {x: 1}}, model: }\nclasses: [0, 1]\nfavourable: true",
        "columns: {score: {name: p, at_least: '0,5', range: [0, 1e2]}}",
        "groups: sex",
        "groups: [sex, 65]",
        "groups: {sex: gender, age: {bins: 40}, race: {missing: [null, -1]}}",
        "features: income",
        "features: [income, {name: branch, kind: category}]",
        "sources: {decisions: [a.csv, b.csv]}",
        "sources: {decisions: {path: a.csv, tables: {t: t.csv}, query: from log, delimiter: tab, decimal: ','}}",
        "exports: aia",
        "exports: {publish: aia, fonts: fonts}",
        "max_bad_share: 5%\nlimits: {fpr_gap: '0,1', tpr_gap: }",
        "scope: {purposes: Fairness audit, analyses: traces}\nalerts:\n  urls: ${CHAT}",
        "scale: PHQ-9",
        "scale: {min: 0, max: 3, bands: 2}\ncolumns:\nconstructs: {mood: {human: {name: a}}, sleep: {human: b}}",
    ],
)
def test_each_shorthand_that_the_loader_takes_fits(tmp_path, text):
    load_settings(write(tmp_path / "audit.yaml", completed(text)))
    assert faults(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "favorable: 1",
        "system:",
        "columns: {humann: h}",
        "columns: {human: {values: {a: 1}}}",
        "columns: {score: {name: p, threshold: 0.5}}",
        "columns: {score: {name: p, at_least: high}}",
        "columns: {score: {name: p, range: [0]}}",
        "columns: [human]",
        "groups: {age: {bin: [40]}}",
        "groups: {age: }",
        "groups: [a, b, c, d, e, f, g, h, i, j, k]",
        "periods: [monthly]",
        "max_bad_share: 5",
        "min_group: 0",
        "synthetic: maybe",
        "limits: {fpr: 0.1}",
        "scale: phq8",
        "exports: [pdf]",
        "exports: [eu-fria]",
        "thresholds: {gap: 0.1}",
        "sources: {decision: a.csv}",
    ],
)
def test_each_mistake_fails_in_the_editor_as_in_the_loader(tmp_path, text):
    with pytest.raises(SettingsError):
        load_settings(write(tmp_path / "audit.yaml", completed(text)))
    assert faults(text)


def completed(text):
    return "".join(f"{key}: {value}\n" for key, value in LEAST.items() if f"{key}:" not in text) + text
