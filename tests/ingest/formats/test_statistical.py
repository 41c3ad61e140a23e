"""SPSS, Stata and SAS files."""

import sys
from datetime import date, datetime

import pandas as pd
import pyreadstat
import pytest

from empath_audit import DataError, SettingsError, audit
from empath_audit.ingest.formats import statistical
from support.logs import figure, group_sizes, settings

CODES = pd.DataFrame({"sex": [1, 1, 2, 3, 9], "human": [1, 1, 2, 2, 1], "model": [1, 2, 2, 2, 1]})
VERDICTS = {1: "Approve", 2: "Decline"}
LABELS = {"sex": {1: "Female", 2: "Male", 9: "Refused"}, "human": VERDICTS, "model": VERDICTS}


@pytest.fixture(params=["sav", "zsav", "dta"])
def saved(request, tmp_path):
    def save(frame, labels):
        path = tmp_path / f"log.{request.param}"
        if request.param == "dta":
            pyreadstat.write_dta(frame, path, variable_value_labels=labels)
        else:
            pyreadstat.write_sav(frame, path, variable_value_labels=labels, compress=request.param == "zsav")
        return path

    return save


def test_labels_are_the_groups_and_classes(saved):
    metrics = audit(saved(CODES, LABELS), settings(groups=["sex"])).metrics
    assert group_sizes(metrics, "sex") == {"Female": 2, "Male": 1, "3": 1, "Refused": 1}
    assert figure(metrics, "selection_rate", "human")["value"] == 0.6


def test_settings_may_speak_of_codes_or_of_labels(saved):
    sex = {"values": {1: "Women", "male": "Men"}, "missing": [9]}
    given = settings(classes=[1, 2], positive=1, favourable=1, groups={"sex": sex})
    metrics = audit(saved(CODES, LABELS), given).metrics
    assert group_sizes(metrics, "sex") == {"Women": 2, "Men": 1, "3": 1, "(unknown)": 1}
    assert figure(metrics, "selection_rate", "human")["value"] == 0.6


@pytest.mark.slow
def test_a_code_and_a_label_that_are_different_classes(saved):
    path = saved(CODES, {name: {1: "No", 2: "Yes"} for name in ("human", "model")})
    result = audit(path, settings(classes=[0, 1], positive=1, favourable=1))
    assert figure(result.metrics, "selection_rate", "human")["value"] == 0.4
    assert "the code 1 is one class and its label 'No' another" in result.warnings[0]


def test_a_labelled_scale_stays_numbers(saved):
    path = saved(CODES, {"sex": {1: "Never", 2: "Seldom", 3: "Often", 9: "Refused"}, "model": {1: "Never"}})
    columns = {"human": {"name": "sex", "missing": "Refused"}, "model": "model"}
    mae = figure(audit(path, {"system": "s", "scale": {"min": 1, "max": 3}, "columns": columns}).metrics, "mae", "pair")
    assert (mae["value"], mae["n"]) == (0.5, 4)


@pytest.mark.slow
@pytest.mark.parametrize(("missing", "warnings"), [([], 1), ([9], 0), (["Refused"], 0)])
def test_a_number_that_is_labelled_as_no_answer_is_pointed_out(saved, missing, warnings):
    path = saved(CODES, LABELS | {"sex": {1: "Lowest", 8: "Don't know", 9: "Refused"}})
    result = audit(path, settings(groups={"band": {"name": "sex", "bins": [2], "missing": missing}}))
    assert ["the code 9 is labelled 'Refused'" in warning for warning in result.warnings] == [True] * warnings


def test_a_column_with_no_role_has_labels_only_if_every_value_has_one(saved, read, cells):
    assert cells(read(saved(CODES, LABELS)))[3] == (3, "Decline", "Decline")


def test_values_declared_missing_are_blank(tmp_path):
    path = tmp_path / "log.sav"
    pyreadstat.write_sav(CODES, path, variable_value_labels=LABELS, missing_ranges={"sex": [{"lo": 3, "hi": 9}]})
    assert group_sizes(audit(path, settings(groups=["sex"])).metrics, "sex") == {"Female": 2, "Male": 1, "(unknown)": 2}


@pytest.mark.parametrize("kind", ["sav", "dta", "xpt"])
def test_slices_keep_ids_dates_and_late_values(read, cells, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(statistical, "SLICE_CELLS", 8)
    rows = [(f"00{n}", 123456789012340.0 + n, None, None) for n in range(4)]
    rows += [("1" * 20, 0.5, date(2026, 3, 4), datetime(2026, 3, 4, 23, 30))] * 2
    frame = pd.DataFrame(rows, columns=["id", "number", "day", "moment"])
    write = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}[kind]
    write(frame, tmp_path / f"log.{kind}")
    assert cells(read(tmp_path / f"log.{kind}")) == rows


def test_statas_short_numbers_meet_their_threshold(tmp_path):
    pd.DataFrame({"human": ["approve"], "p": pd.Series([0.7], dtype="float32")}).to_stata(tmp_path / "log.dta")
    given = settings({"model": None, "score": {"name": "p", "at_least": 0.7}})
    assert figure(audit(tmp_path / "log.dta", given).metrics, "agreement", "pair")["value"] == 1


def test_ids_too_long_for_a_number_get_a_warning(saved):
    path = saved(CODES.assign(id=[1.2345678901234e19 + n * 1e7 for n in range(5)]), LABELS)
    assert ["columns.case_id" in warning for warning in audit(path, settings({"case_id": "id"})).warnings] == [True]


def test_a_file_that_is_cut_short_is_refused(saved, read):
    path = saved(pd.concat([CODES] * 200), LABELS)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    with pytest.raises(DataError, match="is not a whole"):
        read(path)


def test_without_the_library_the_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(SettingsError, match=r"empath-audit\[readstat\]"):
        read(b"\0\0", file="log.sas7bdat")
