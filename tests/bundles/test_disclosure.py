"""What a public export withholds, and that it cannot be worked out from the rest."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from empath_audit.analyses.traces.definitions import METRICS as BEHAVIOUR_METRICS
from empath_audit.bundles.disclosure import protect
from empath_audit.bundles.public import rounding
from empath_audit.bundles.public.joint import JOINT
from empath_audit.bundles.verify import verify
from empath_audit.metrics.design import UNKNOWN
from support.logs import figure, full_settings, random_log, settings
from support.public import audited, metrics, published
from support.recovery import Reader
from support.sweeps import slow_but

ATTRIBUTES = ["sex", "region"]
#: The rows of each log, and those of its regions beside North and South.
SHAPES = {
    "islands": (6000, {"Islands": 4, "Coast": 70, "Hills": 160}),
    "unknown": (900, {"Islands": 9, "Coast": 12, None: 2}),
    "unresolved": (4000, {"Islands": 1, "Coast": 10, "Hills": 900}),
    "strays": (5000, {}),
    "tiny": (150, {"Islands": 7}),
    "deferring": (2500, {"Islands": 3, "Coast": 25}),
}
#: The settings of two more: with a ring of three pairs, and with strata.
FURTHER = {"ring": {"groups": [*ATTRIBUTES, "older"]}, "strata": {"strata": "job"}}


def make_log(seed, name):
    n, rare = SHAPES.get(name, (2000, {"Islands": 6, "Coast": 60}))
    rng = np.random.default_rng(seed)
    regions = [name for name, size in rare.items() for _ in range(size)]
    regions += rng.choice(["North", "South"], n - len(regions)).tolist()
    log = random_log(n, seed + 100, days=28).with_columns(
        region=pl.Series(regions).gather(rng.permutation(n)),
        draw=rng.random(n),
        older=pl.when(pl.col("age") > 70).then(pl.lit("yes")).otherwise(pl.lit("no")),
        job=rng.choice(["Clerk", "Cook", "Driver", "Falconer"], n, p=[0.6, 0.36, 0.035, 0.005]),
    )
    row, harsh = pl.int_range(n), (pl.col("region") == "South") & (pl.col("draw") < 0.4)
    log = log.with_columns(human=pl.when(harsh).then(pl.lit("decline")).otherwise("human"))
    changes = {
        "deferring": {"human": pl.when(row < 14).then("human").otherwise("model")},
        "unresolved": {"outcome": pl.when(pl.col("draw") < 0.9).then("outcome")},
        "strays": {
            "outcome": pl.when(row >= 3).then("outcome"),
            "sex": pl.when(row.is_between(10, 12)).then(pl.lit("X")).otherwise("sex"),
        },
    }
    return log.with_columns(**changes.get(name, {})).drop("draw")


LOGS = {name: make_log(seed, name) for seed, name in enumerate([*SHAPES, *FURTHER])}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A log's settings, audit and public bundle."""
    found = {}

    def make(name):
        if name not in found:
            folder, given = tmp_path_factory.mktemp(name), {"groups": ATTRIBUTES} | FURTHER.get(name, {})
            own = audited(folder, LOGS[name], full_settings(**given))
            found[name] = (*own, published(*own, folder))
        return found[name]

    return make


def reader(bundle, name):
    more = FURTHER.get(name, {})
    return Reader(bundle, LOGS[name], more.get("groups", ATTRIBUTES), more.get("strata"))


@pytest.mark.parametrize("name", slow_but(LOGS, "islands"))
def test_no_small_count_can_be_recovered(made, name):
    found = reader(made(name)[2], name)
    assert len(found.small_counts()) > 20
    assert dict(found.recovered()) == {}


def redacted_only(n, step):
    return pl.when(n > step).then(n).otherwise(0), pl.when(n > step).then(n).otherwise(step)


def nearest_five(n, step):
    middle = (n + 2) // 5 * 5
    least = pl.max_horizontal(middle - 2, step + 1)
    return pl.when(n > step).then(least).otherwise(0), pl.when(n > step).then(middle + 2).otherwise(step)


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "name"), [(redacted_only, "islands"), (nearest_five, "ring")])
def test_the_same_reader_recovers_counts_under_a_naive_rule(made, tmp_path, monkeypatch, rule, name):
    monkeypatch.setattr(rounding, "banded", rule)
    assert next(reader(published(*made(name)[:2], tmp_path), name).recovered(), None)


@pytest.mark.slow
def test_a_log_with_other_small_counts_in_the_same_bands_gives_the_same_documents(tmp_path):
    """So no number in any file tells the reader more than the bands do."""
    given, columns = settings({"outcome": "outcome"}, groups=ATTRIBUTES), [*ATTRIBUTES, "human", "model", "outcome"]
    log = LOGS["unknown"].select(columns)
    first = published(*audited(tmp_path / "a", log, given), tmp_path / "a", documents=True)
    found = Reader(first, log, ATTRIBUTES)
    islands = found.small_counts()[("region", "Islands"),]
    other = found.other_log(islands, most=4)
    assert other[islands].sum() < found.truth[islands].sum() and np.abs(other - found.truth).sum() > 20
    twin = found.cells[np.repeat(np.arange(len(other)), other.astype(int))].select(columns)
    twin = twin.with_columns(pl.col("region").replace({UNKNOWN: None, "Islands": "Atolls"}))
    second = published(*audited(tmp_path / "b", twin, given), tmp_path / "b", documents=True)
    for name in ("counts.csv", "metrics.csv", "aia.json", "aia.html", "aia.xlsx", "aia.pdf"):
        assert (first / name).read_bytes() == (second / name).read_bytes(), name
    manifests = [json.loads((own / "manifest.json").read_bytes()) for own in (first, second)]
    assert {key for key, value in manifests[0].items() if value != manifests[1][key]} <= {"signer", "outputs"}
    text = "".join(path.read_text() for path in first.iterdir() if path.suffix in (".csv", ".json", ".html"))
    assert "Islands" not in text and "(withheld groups)" in text and "middle of a band" in text
    assert "No row holds" not in text and "No row was quarantined" not in text


@pytest.mark.parametrize("name", slow_but(LOGS, "islands"))
def test_no_figure_claims_more_than_the_exact_one_and_all_follow_from_the_bands(made, name):
    _, audit, bundle = made(name)
    result = verify(bundle)
    assert (result.problems, result.figures.skipped, result.manifest["format"]) == ([], [], 3)
    identity = ["metric", "subject", "attribute", "group", "stratum"]
    shown = metrics(bundle).cast({"stratum": pl.String}).drop_nulls("value")
    both = shown.join(audit.content.results.figures, identity, nulls_equal=True, suffix="_exact").drop_nulls(
        "value_exact"
    )
    assert both.height > 100
    value, exact, reason = pl.col("value"), pl.col("value_exact"), pl.col("reason")
    wrong = {
        "narrower": (pl.col("ci_low") > pl.col("ci_low_exact") + 1e-9)
        | (pl.col("ci_high") < pl.col("ci_high_exact") - 1e-9),
        "outside": ~exact.is_between("ci_low", "ci_high"),
        "no bound": (reason.str.starts_with("At most") & (exact > value + 1e-9))
        | (reason.str.starts_with("At least") & (exact < value - 1e-9)),
        "overclaimed": pl.col("verdict").is_in(["breach", "within"]) & (pl.col("verdict") != pl.col("verdict_exact")),
        "small": (pl.min_horizontal("events_exact", pl.col("n_exact") - pl.col("events_exact")) <= 10)
        & (pl.col("events").is_not_null() | value.is_in([0.0, 1.0]) | reason.fill_null("").str.contains("^At ").not_()),
    }
    drawn = pl.col("metric").str.contains("kappa|consistency|kl_|divergence|accuracy_difference|index")
    wrong["narrower"] &= ~drawn  # theirs differ by chance
    assert {fault: both.filter(own)["metric"].to_list() for fault, own in wrong.items()} == {
        fault: [] for fault in wrong
    }


def test_three_missing_outcomes_and_three_people_of_a_third_sex_hide_no_other_figure(made):
    table = metrics(made("strays")[2]).filter(~pl.col("attribute").eq_missing("sex & region"))
    withheld = table.filter(pl.col("group").ne_missing("(withheld groups)"), status="withheld")
    withheld = withheld.filter(pl.col("group").is_null() | ~pl.col("metric").is_in(JOINT["error_consistency"][1]))
    assert set(withheld["metric"]) - set(BEHAVIOUR_METRICS) == {"auc", "brier", "ece", "auc_against_human"}
    assert figure(table, "impact_ratio", "human", "sex")["verdict"] == "within"
    assert figure(table, "impact_ratio", "human", "region")["verdict"] == "breach"
    assert figure(table, "outcome_coverage", "human")["reason"].startswith("At least")


def test_figure_that_the_allow_list_does_not_know_is_withheld(made):
    snapshot = made("tiny")[1].snapshot
    figures = snapshot.content.results.figures.with_columns(pl.col("metric").replace("brier", "new"), extra=1)
    content = replace(snapshot.content, results=replace(snapshot.content.results, figures=figures))
    public = protect(replace(snapshot, content=content), None).content.results.figures
    assert public.filter(metric="new").select("value", "n", "status").rows() == [(None, None, "withheld")]
    assert "extra" not in public.columns


def test_where_cases_repeat_a_few_cases_are_withheld_however_often_they_were_judged(tmp_path):
    cases = LOGS["islands"].head(900).with_columns(region=pl.Series(["Islands"] * 6 + ["Coast"] * 94 + ["North"] * 800))
    log = pl.concat(cases.with_columns(reviewer=pl.lit(name)) for name in "abc")
    given = full_settings(groups=["region"], key=["case_id", "reviewer"])
    bundle = published(*audited(tmp_path, log, given), tmp_path)
    counts = pl.read_csv(bundle / "counts.csv")
    assert set(counts["group"]) == {None, "Coast", "North", "(withheld groups)"}
    assert set(counts["at_most"].drop_nulls() % 30) == {0}
    assert counts.filter(metric="favourable_rate", subject="human")["design_effect"].min() >= 3
    assert verify(bundle).problems == []
