"""Columns that may be the stages of a funnel. Only someone who knows the process can say who decides each."""

from collections.abc import Iterator

from empath_audit.cli.init.lines import decide, scalar
from empath_audit.cli.init.profiles import Profile
from empath_audit.cli.init.proposal import ProposedSettings

_FEWEST_ROWS = 30


def stages(found: ProposedSettings) -> list[Profile]:
    """The longest run of columns with the same two labels, each filled only after one of them in the column before."""
    if found.deciders:
        return []
    columns = [column for column in found.free if len(column.labels) == 2 and column.filled >= _FEWEST_ROWS]
    columns.sort(key=lambda column: -column.filled)
    runs: list[list[Profile]] = []
    for column in columns:
        if run := next((run for run in runs if _follows(run[-1], column)), None):
            run.append(column)
        else:
            runs.append([column])
    return max((run for run in runs if len(run) > 1), key=len, default=[])


def _follows(earlier: Profile, later: Profile) -> bool:
    before = earlier.cells.filter(later.cells.is_not_null())
    return earlier.labels.keys() == later.labels.keys() and before.n_unique() == 1 and before[0] in earlier.labels


def stage_lines(found: ProposedSettings) -> Iterator[str]:
    if not (columns := stages(found)):
        return
    goes_on = columns[0].labels[columns[0].cells.filter(columns[1].cells.is_not_null())[0]]
    yield decide("# stages:", f"a funnel, which needs `favourable: {scalar(goes_on)}` (docs/how-to/describe-a-log.md)")
    for name in (scalar(column.name) for column in columns):
        yield decide(f"  # - {{name: {name}, by: WHO, decision: {name}}}", "who decides this stage", ["model", "human"])
