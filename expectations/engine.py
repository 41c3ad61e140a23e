"""Runs Great Expectations on a pandas frame: offline, silent, and with no store of its own."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from empath_audit import telemetry
from empath_audit.errors import SettingsError

# Only positions come back, so that no cell value reaches a result.
_FORMAT = {"result_format": "COMPLETE", "partial_unexpected_count": 0, "return_unexpected_index_query": False}
_COUNTS = ("element_count", "unexpected_count", "missing_count")
_one_at_a_time = threading.Lock()  # the context holds the frame that is being validated


class CrashedRuleError(SettingsError):
    """A rule could not be run on the data."""


@dataclass(frozen=True)
class Verdict:
    rule: Mapping[str, Any]
    passed: bool
    failing: Sequence[int]  # labels of the frame's index; empty for a rule on the whole table
    counts: Mapping[str, int]  # those of `_COUNTS` that the rule gives


@cache
def load() -> Any:
    """The batch definition. Every other import of Great Expectations comes after this one, which takes seconds."""
    telemetry.turn_off_great_expectations()
    import great_expectations as gx
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,  # this outranks the environment
    )
    context = gx.get_context(mode="ephemeral", project_config=config)
    asset = context.data_sources.add_pandas("log").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("rows")


def validate(
    frame: Any, rules: Sequence[Mapping[str, Any]], parameters: Mapping[str, Any], origin: str, *, first: int = 1
) -> list[Verdict]:
    """One verdict per rule, numbered from `first`. A rule that cannot run is an error, never a pass."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        batch = load().get_batch({"dataframe": frame})
        suite = _suite(rules, origin, first)
        try:
            results = batch.validate(suite, result_format=_FORMAT, expectation_parameters=dict(parameters)).results
        except MemoryError:
            raise
        except Exception:  # some rules crash past Great Expectations' own guard, in words that may quote a cell
            results = []
    ran = {result.expectation_config.meta["position"]: result for result in results}
    verdicts = []
    for position, rule in enumerate(rules):
        if (result := ran.get(position)) is None or _crashed(result.exception_info):
            raise CrashedRuleError(
                f"{origin}: rule {position + first} ({rule['type']}) could not be run on this data. Check that its "
                "arguments suit the column's values: a bound on times, for one, needs a time of day, and a zone if "
                "they have one."
            )
        found = result.result
        counts = {key: int(found[key]) for key in _COUNTS if found.get(key) is not None}
        verdicts.append(Verdict(rule, bool(result.success), found.get("unexpected_index_list") or (), counts))
    return verdicts


def _suite(rules: Sequence[Mapping[str, Any]], origin: str, first: int) -> Any:
    from great_expectations import ExpectationSuite
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    expectations = []
    for position, rule in enumerate(rules):
        try:
            configuration = ExpectationConfiguration(rule["type"], rule["kwargs"], meta={"position": position})
            expectations.append(configuration.to_domain_obj())
        except Exception as error:  # Great Expectations raises unrelated types for an unknown rule and bad arguments
            cause = " ".join(str(error).split())
            raise SettingsError(f"{origin}: rule {position + first} is not valid ({cause}). Correct it.") from None
    return ExpectationSuite(name="gate", expectations=expectations)


def _crashed(info: Mapping[str, Any] | None) -> bool:
    """The report of a crash is flat, or nested by metric."""
    info = info or {}
    return bool(info["raised_exception"]) if "raised_exception" in info else any(map(_crashed, info.values()))
