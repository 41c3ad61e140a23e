"""What `columns.count` and `columns.weight` can be combined with, and their limits."""

from collections.abc import Iterable, Iterator

from empath_audit.settings.columns import Column, Columns
from empath_audit.text import fold_name

#: The roles that make a row stand for more than itself.
MULTIPLIERS = ("count", "weight")
#: The most cases that the counts of one audit or period may add up to. They cost what as many rows would.
MOST_CASES = 100_000_000
#: Between these, sums of weights and of their squares are kept exactly enough.
LIGHTEST, HEAVIEST = 1e-9, 1e12


def multiplier_problems(columns: Columns, others: Iterable[tuple[str, Column]], *, cases_repeat: bool) -> Iterator[str]:
    """`others` are the columns that are mapped outside `columns`, each after its place in the settings."""
    mapped = columns.mapped()
    if columns.count and columns.weight:
        yield (
            "columns.weight: map `count` or `weight`, not both. A count says that every case is in the log, and a "
            "weight that only a sample is. For a counted sample, repeat its rows in a `query` and map the weight"
        )
    if columns.count and (cases_repeat or (columns.case_id and columns.construct_)):
        yield (
            "columns.count: several rows describe one case here, so a row cannot stand for several cases. Give each "
            "reviewer or construct a column of its own, or remove the count"
        )
    used = [(columns.place_of(role), own) for role, own in mapped.items() if role not in MULTIPLIERS]
    places = {fold_name(own.name): place for place, own in (*used, *others)}
    for role in filter(mapped.__contains__, MULTIPLIERS):
        if place := places.get(fold_name(mapped[role].name)):
            yield f"columns.{role}: this column is under {place} too. Map it once"
