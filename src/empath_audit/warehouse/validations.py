"""Each load's validation result, in the shape of Great Expectations' ExpectationSuiteValidationResult."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from empath_audit import sql
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.staging.staged import Staged
from empath_audit.warehouse.store import Warehouse

#: Of the blocked loads, and of the others.
MOST_LISTED = 50


@dataclass(frozen=True)
class ValidatedLoad:
    source: str
    kind: str
    status: str
    rows: Rows
    result: dict[str, Any] | None  # None if it had no rows, or was read before results were stored


@dataclass(frozen=True)
class Validations:
    """The loads that stand today, and the latest of them."""

    blocked: int
    others: int
    with_quarantine: int  # of the others
    listed: list[ValidatedLoad]  # the blocked ones first, then the last read first

    def json_lines(self) -> bytes:
        return "".join(f"{json.dumps(load.result)}\n" for load in self.listed if load.result).encode()


def store_results(warehouse: Warehouse, loads: Mapping[int, Staged]) -> None:
    results = [{"load_id": load, "result": json.dumps(suite_result(own))} for load, own in loads.items() if own.rules]
    warehouse.insert_all("validations", results)


def suite_result(staged: Staged) -> dict[str, Any]:
    """It succeeds only if every rule and check ran and passed. It has no `message`, which can quote a label."""
    ran = [rule.success for rule in staged.rules if rule.success is not None]
    verdicts = [*(rule.success for rule in staged.rules), *(check.success for check in staged.checks)]
    return {
        "success": staged.status == "loaded" and all(verdicts),
        "suite_name": staged.kind,
        "results": [rule.to_json() for rule in staged.rules],
        "statistics": {
            "evaluated_expectations": len(ran),
            "successful_expectations": sum(ran),
            "unsuccessful_expectations": len(ran) - sum(ran),
            "success_percent": sum(ran) / len(ran) * 100 if ran else None,
        },
        "meta": {
            "active_batch_definition": {"data_asset_name": staged.source},
            "sha256": staged.sha256,
            "status": staged.status,
            "rows": asdict(staged.rows),
            "checks": [asdict(check) for check in staged.checks],
        },
    }


def read_validations(warehouse: Warehouse) -> Validations:
    loads = sql.select(warehouse.con, "warehouse/ledger/validations", {"most": MOST_LISTED}).to_dicts()
    totals = loads[0] if loads else {}
    listed = [
        ValidatedLoad(
            load["source"],
            load["kind"],
            load["status"],
            Rows(**{name: load[f"rows_{name}"] for name in asdict(Rows())}),
            json.loads(load["result"]) if load["result"] else None,
        )
        for load in loads
    ]
    return Validations(totals.get("blocked", 0), totals.get("others", 0), totals.get("with_quarantine", 0), listed)
