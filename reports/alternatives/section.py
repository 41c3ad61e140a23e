"""What was searched for a less discriminatory alternative, and what came of it."""

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.record import SearchRecord
from empath_audit.reports.alternatives import tables
from empath_audit.reports.alternatives.charts import panels
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Text
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.evidence import Evidence

TITLE = "Less discriminatory alternatives"
WHAT = "a search for a less discriminatory alternative"


def section(evidence: Evidence) -> Section | None:
    record = evidence.results.detail(SearchRecord)
    return Section("alternatives", TITLE, [*result(record), *workings(record)]) if record else None


def result(record: SearchRecord) -> list[Block]:
    if not record.families:
        return [Omission(WHAT, f"{record.reason} {wording.NOT_PROOF}", record.remedy)]
    blocks: list[Block] = [Text(wording.sentence(record))]
    blocks += [Text(warning, caution=True) for warning in wording.warnings(record)]
    blocks.append(Text(wording.method(record), title="What was searched"))
    return [*blocks, withheld("each candidate, with its figures")] if record.public else blocks


def workings(record: SearchRecord) -> list[Block]:
    if not record.candidates:
        return []
    chart = Chart(
        "The trade-off",
        f"Each candidate's accuracy against its lowest impact ratio for {record.attribute}, beside the model's.",
        "Up and to the right is better. The dashed lines are the limit on the ratio and the least accuracy allowed. A "
        "hollow mark misses a criterion: a moved cut, for one, approves at another rate. Bars are 95% intervals of the "
        "change from the model.",
        "Nothing here changes a live system. Have the model's owner validate the candidate before it is used."
        if record.result == "recommended"
        else "Keep this record. More cases, other inputs or another model may yet give an alternative.",
        panels(record),
        [tables.of_candidates(record)],
    )
    return [*tables.of_test(record), chart, *tables.of_inputs(record), tables.of_parts(record)]
