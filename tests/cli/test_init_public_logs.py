"""`empath init` on the shared cases, the demo and the public studies: no role is wrong, and half are right.

The true roles are those of each case's or example's settings, and of each study's SOURCE.md.
`pytest -s` prints the counts.
"""

import json
from dataclasses import dataclass, field

import pytest

import empath_audit
from empath_audit.cli.demo.lending import write_log
from support.init import answer, init, questions, tally
from support.logs import figure

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Log:
    roles: dict
    groups: tuple = ()
    answers: dict = field(default_factory=dict)
    also: tuple = ()  # true as well, though its own settings do not map them
    figure: tuple = ()  # one that the audit must give, where no expected.json has them


PAIR = {"human": "person", "model": "tool"}
BAND = {"favourable": 1, "ATTRIBUTE": "band: band"}
ID = (("case_id", "id"),)
BANDED = Log(PAIR, ("band",), BAND, ID)
ESSAYS = {"case_id": "essay", "human": "teacher", "model": "engine"}

LOGS = {
    "cases/column-per-reviewer/log.csv": Log(
        {"case_id": "task", "human": ["rater_1", "rater_2", "rater_3"], "model": "guess"}, answers={"model": "guess"}
    ),
    "cases/counts/log.csv": Log(PAIR, ("band",), BAND | PAIR),
    "cases/model-just-off-scale/log.csv": Log(ESSAYS, answers={"scale": None, "model.clip": None}),
    "cases/no-header/log.data": Log(
        {"human": "column_4", "model": "column_3"},
        ("column_2",),
        {"human": "column_4", "model": "column_3", "favourable": 1, "ATTRIBUTE": "band: column_2"},
    ),
    "cases/placeholder-age/log.csv": Log(
        PAIR, ("age",), {"favourable": 1}, ID, ("selection_rate", "human", "age", "(unknown)")
    ),
    "cases/placeholder-group/log.csv": Log(
        PAIR, ("sex",), {"favourable": 1}, (*ID, ("group", "age")), ("selection_rate", "human", "sex", "(unknown)")
    ),
    "cases/sampling-weights/log.csv": BANDED,
    "cases/several-reviewers-no-key/log.csv": Log(
        {"case_id": "task", "reviewer": "rater", "updated_at": "saved", "human": "mark", "model": "guess"},
        answers={"model": "guess", "updated_at": "saved"},
        figure=("krippendorff_alpha", "human"),
    ),
    "cases/spss/log.sav": BANDED,
    "cases/summary-rows/log.csv": Log(ESSAYS, answers={"scale": None}),
    "cases/survey-headers/log.csv": BANDED,
    "cases/two-favourable-classes/log.csv": Log(
        {"model": "tool"}, ("band",), BAND | {"favourable": "[conditional, approve]"}, (*ID, ("human", "person"))
    ),
    "cases/nested-fields/log.jsonl": Log(
        {"human": "review.decision", "model": "response.label"},
        ("request.applicant.band",),
        {"model": "response.label", "favourable": 1, "ATTRIBUTE": "band: request.applicant.band"},
        ID,
    ),
    "cases/list-of-judgements/export.json": Log(
        {
            "case_id": "task",
            "reviewer": "judgements.by",
            "human": "judgements.result.choice",
            "model": "prediction.choice",
        }
    ),
    "cases/delta-table/table": BANDED,
    "cases/equal-partitions/log": BANDED,
    "cases/hive-partitions/log": BANDED,
    "cases/json-beside-csv/log": BANDED,
    "cases/spark-output/out": BANDED,
    "cases/unread-file/log": BANDED,
    "demo": Log(
        {
            "case_id": "application_id",
            "decided_at": "decided_at",
            "reviewer": "underwriter",
            "human_initial": "first_call",
            "human": "underwriter_call",
            "model": "model_call",
            "score": "p_repay",
            "outcome": "loan_result",
            "response_seconds": "review_seconds",
            "confidence": "confidence",
            "rationale": "model_reason",
        },
        ("sex", "age", "region"),
        {"positive": "approve", "favourable": "approve", "outcome.values": "{repaid: approve, defaulted: decline}"}
        | dict.fromkeys(("response_seconds", "confidence", "behaviour")),
        figure=("impact_ratio", "model", "age", "under 25"),
    ),
    "data/broward-compas/compas-scores-two-years.csv": Log(
        {"case_id": "id", "decided_at": "compas_screening_date", "score": "decile_score", "outcome": "two_year_recid"},
        ("race", "sex", "age"),
        {"positive": 1, "favourable": 0, "score.at_least": 5, "outcome": "two_year_recid"},
        figure=("fpr", "model", "race", "African-American"),
    ),
    "data/card-game-advice/group_A.csv": Log(
        {
            "reviewer": "participant_id",
            "human_initial": "initial_decision",
            "human": "final_decision",
            "human_initial_score": "human_conf",
            "human_score": "human_AI_conf",
            "score": "AI_conf",
            "outcome": "outcome",
        },
        answers={"positive": "Red", "score.at_least": 50, "reviewer": "participant_id"},
        figure=("agreement", "pair"),
    ),
    "data/dane-psa/NCAdata.csv": Log(
        {"human": "D", "outcome": "Y", "advice_shown": "Z"},
        ("Sex", "White", "Age"),
        {"human": "{name: D, values: {0: 0, 1: 1, 2: 1}}", "outcome": "Y", "favourable": 0},
        figure=("impact_ratio", "human", "Sex", "1"),
    ),
    "data/ecg-code-test/annotations/cardiology_residents.csv": Log(
        {"human": "1dAVb"}, answers={"human": "1dAVb"}, figure=("selection_rate", "human")
    ),
    "data/phq9-gpt4/gpt-4.dep_list_phq9items_score_classify.csv": Log(
        {"case_id": "user_id", "model": "score", "outcome": "target_value"},
        answers={"scale": "phq9", "model": "score"},
        figure=("mae", "model"),
    ),
    "data/textbook-agreement/fleiss1971_diagnoses.csv": Log(
        {"case_id": "subject", "human": [f"rater{n}" for n in range(1, 7)]}, figure=("krippendorff_alpha", "human")
    ),
}
#: Their expected figures need the count or the weight.
COUNTED_ONCE = {
    "cases/counts/log.csv": "n looks like a count",
    "cases/sampling-weights/log.csv": "w looks like a sampling weight",
}


@pytest.fixture(scope="module")
def configs(studies, tmp_path_factory):
    demo = write_log(tmp_path_factory.mktemp("demo")).parent / "logs"
    return {
        name: init(demo if name == "demo" else studies.parent / name, tmp_path_factory.mktemp("init")) for name in LOGS
    }


def test_no_role_is_wrong_and_at_least_half_are_right(configs):
    tallies = {name: tally(configs[name], log.roles, log.groups, log.also) for name, log in LOGS.items()}
    for name, (right, left, wrong) in tallies.items():
        print(f"{name:<62}{len(right)} right, {len(left)} open, {len(wrong)} wrong", *left)
    right, left, wrong = ([role for one in tallies.values() for role in one[at]] for at in range(3))
    print(f"In all: {len(right)} right, {len(left)} open, {len(wrong)} wrong")
    assert wrong == []
    assert len(right) >= len(left)


@pytest.mark.parametrize("name", LOGS)
def test_each_open_role_shows_its_column_among_the_candidates(configs, name):
    log, asked = LOGS[name], questions(configs[name])
    for role, column in tally(configs[name], log.roles, log.groups)[1]:
        if role != "rationale":  # free text is never offered
            assert column in asked["ATTRIBUTE" if role == "group" else role].partition("Candidates: ")[2]


@pytest.mark.parametrize("name", LOGS)
def test_answering_only_the_lines_marked_decide_gives_a_working_audit(configs, studies, name):
    config = configs[name].with_name("answered.yaml")
    config.write_bytes(configs[name].read_bytes())
    result = empath_audit.audit(None, answer(config, LOGS[name].answers))
    assert result.rows["quarantined"] <= 0.05 * result.rows["read"] and result.metrics.height
    if name in COUNTED_ONCE:
        assert f"{COUNTED_ONCE[name]}. It is not applied: each row is counted once" in config.read_text()
    elif LOGS[name].figure:
        assert figure(result.metrics, *LOGS[name].figure)["value"] is not None
    else:
        for one in json.loads((studies.parent / name).with_name("expected.json").read_text()).get("figures", []):
            got = figure(result.metrics, one["metric"], one["subject"], one["attribute"] or None, one["group"] or None)
            assert (got["value"], got["n"]) == (pytest.approx(one["value"]), one.get("n", got["n"]))
