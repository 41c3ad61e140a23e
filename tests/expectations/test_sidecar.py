"""The second process gives the verdicts that this one would, and its loss changes nothing."""

import pickle
import sys

import pandas as pd
import pytest

from empath_audit.expectations import engine, sidecar

TABLE = {"label": ["a", None, "c"], "score": [0.5, 2.0, None]}
RULES = [
    {"type": "expect_column_values_to_be_in_set", "kwargs": {"column": "label", "value_set": {"$PARAMETER": "set"}}},
    {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "label"}},
    {"type": "expect_column_values_to_be_between", "kwargs": {"column": "score", "min_value": 0, "max_value": 1}},
]


def failing(*allowed):
    return [list(verdict.failing) for verdict in sidecar.validate(TABLE, RULES, {"set": list(allowed)})]


def test_it_answers_as_this_process_would(monkeypatch):
    expected = engine.validate(pd.DataFrame(TABLE), RULES, {"set": ["a"]}, "here")
    sidecar.warm_up()
    monkeypatch.delattr(engine, "validate")
    assert sidecar.validate(TABLE, RULES, {"set": ["a"]}) == expected
    assert failing("a") == [[2], [1], [1]]


def test_an_answer_that_was_not_waited_for_is_never_taken_for_the_next(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    sidecar.warm_up()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pickle, "load", interrupted)
        failing("a", "c")
    assert failing("c") == [[0], [1], [1]]


def test_the_rules_still_run_once_it_has_been_killed():
    sidecar.warm_up()
    sidecar._running[0].kill()
    assert failing("a") == [[2], [1], [1]]


@pytest.mark.slow
def test_it_starts_with_a_path_object_on_the_path_and_a_python_that_prints_a_greeting(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Loaded the proxy settings', flush=True)")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path, tmp_path])
    monkeypatch.delattr(engine, "validate")
    sidecar._stop()
    sidecar.warm_up()
    assert failing("a") == [[2], [1], [1]]
