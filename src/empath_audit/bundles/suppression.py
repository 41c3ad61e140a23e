"""Chooses the count tables that a public export may rest on.

The variables are put in one order, such as human, model, outcome. A group's *depth* is how many of them its counts
are split by; at depth 0 only its size is shown. At each depth, the groups of an attribute that go no further form a
*pool*, whose cells a reader gets by subtracting the others from the total. So a pool is held to the same rule as a
table that is shown, that no cell holds 1 to 10 rows, and it takes in further groups until that is so. Pairs of
attributes are shown at the full depth only, and never in a ring (a & b, b & c, a & c).

Why that is enough: all these tables nest, and so form a junction tree, in which any tables that agree on their shared
margins are the margins of some whole log. Take any one row, and subtract 11 copies of it from each table. No cell goes
below 0 and the margins still agree, so some log has the remainders as margins. With the 11 copies added back, that log
gives every published number. So whatever set of rows a reader asks about, if it has one row it could have 11.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from empath_audit.bundles.counts import COUNTS, VARIABLES
from empath_audit.metrics.design import UNKNOWN, Design

#: The least count, other than 0, that is shown.
LEAST = 11

_OF_CASES = ("model", "outcome")
_ORDERS = (("human", "model", "outcome"), ("human", "outcome"), ("model", "outcome"))

#: One group's counts, by unit and then the class of each of VARIABLES.
Cells = Counter[tuple[str | None, ...]]
Order = tuple[str, ...]
Place = tuple[str | None, str | None]  # attribute and group


@dataclass(frozen=True)
class Release:
    order: Order
    depths: Mapping[Place, int]  # a group that is not here is withheld with its size and its name
    counts: pl.DataFrame  # as in counts.csv
    has_cases: bool  # where cases repeat: whether their tables are shown beside those of judgements

    def shows(self, place: Place, variables: Collection[str]) -> bool:
        return place in self.depths and set(variables) <= set(self.order[: self.depths[place]])


def is_small(n: int) -> bool:
    return 0 < abs(n) < LEAST


def release(design: Design, counts: pl.DataFrame) -> Release:
    """The period must have at least LEAST cases."""
    totals = dict(counts.filter(pl.col("attribute").is_null()).group_by("unit").agg(pl.sum("n")).rows())
    has_cases = "cases" in totals and not is_small(totals["judgements"] - totals["cases"])
    tables: defaultdict[str | None, defaultdict[str | None, Cells]] = defaultdict(lambda: defaultdict(Counter))
    for unit, attribute, group, *classes, n in counts.select(COUNTS.names()).drop("split_by").iter_rows():
        if has_cases or unit == "judgements":
            tables[attribute][group][unit, *classes] += n
    order = _order(design, tables[None][None])
    depths: dict[Place, int] = {(None, None): len(order)}
    for attribute in design.attributes:
        depths |= {(attribute.name, group): depth for group, depth in _depths(tables[attribute.name], order).items()}
    linked = {attribute.name: {attribute.name} for attribute in design.attributes}
    for first, second in combinations(design.attributes, 2):
        if second.name in linked[first.name]:
            continue
        name = f"{first.name} & {second.name}"
        parts = {f"{a} & {b}": (a, b) for a in first.groups for b in second.groups}
        if len(parts) < len(first.groups) * len(second.groups):
            continue  # two combinations share a name, so their counts cannot be told apart
        whole = [{g for g in one.groups if depths.get((one.name, g)) == len(order)} for one in (first, second)]
        if shown := _pair({parts[str(group)]: cells for group, cells in tables[name].items()}, whole, order):
            depths |= {(name, group): len(order) for group in shown}
            joined = linked[first.name] | linked[second.name]
            linked |= dict.fromkeys(joined, joined)
    rows = [
        (unit, attribute, group, _split_by(unit, order[:depth]), *classes, n)
        for (attribute, group), depth in depths.items()
        for (unit, *classes), n in _split(tables[attribute][group], order[:depth]).items()
    ]
    # The order in which cells were first met would tell which of the finer cells hold rows.
    table = pl.DataFrame(rows, COUNTS, orient="row").with_row_index()
    table = table.sort(pl.min("index").over("attribute", "group"), "unit", *VARIABLES).drop("index")
    return Release(order, depths, table, has_cases)


def _split_by(unit: str | None, variables: Order) -> str | None:
    return " ".join(name for name in variables if unit == "judgements" or name in _OF_CASES) or None


def _split(cells: Cells, variables: Collection[str]) -> Cells:
    kept = [name in variables for name in VARIABLES]
    split: Cells = Counter()
    for (unit, *classes), n in cells.items():
        split[unit, *(name if keep else None for name, keep in zip(classes, kept, strict=True))] += n
    return split


def _is_safe(cells: Cells, variables: Order) -> bool:
    """Where cases repeat, a reader can also take the cases in a cell from the judgements in it."""
    if any(map(is_small, _split(cells, variables).values())):
        return False
    both = _split(cells, set(variables) & set(_OF_CASES))
    return not any(is_small(both["judgements", *key[1:]] - n) for key, n in both.items() if key[0] == "cases")


def _order(design: Design, overall: Cells) -> Order:
    """The longest order that the whole period can be split by."""
    mapped = {*design.deciders, *(["outcome"] if design.has_outcome else [])}
    options: list[Order] = [()]
    for names in _ORDERS:
        order = tuple(name for name in names if name in mapped)
        for depth in range(1, len(order) + 1):
            if order[0] == "outcome" or not _is_safe(overall, order[:depth]):
                break
            options.append(order[:depth])
    return max(options, key=len)


def _total(tables: Iterable[Cells]) -> Cells:
    total: Cells = Counter()
    for cells in tables:
        total.update(cells)
    return total


def _depths(groups: Mapping[str | None, Cells], order: Order) -> dict[str | None, int]:
    depths: dict[str | None, int] = {}
    shown, pool = list(groups), _total([])
    for depth in range(len(order) + 1):
        variables = order[:depth]
        unsafe = {group for group in shown if not _is_safe(groups[group], variables)}
        pool = _total([pool, *(groups[group] for group in unsafe)])
        shown = [group for group in shown if group not in unsafe]
        shown = _complement(groups, shown, pool, variables)
        depths |= dict.fromkeys(shown, depth)
    return depths


def _complement(
    groups: Mapping[str | None, Cells], shown: list[str | None], pool: Cells, variables: Order
) -> list[str | None]:
    """Move the groups that are missed least into the pool, until it is safe. Returns those that are left."""
    spare = sorted(shown, key=lambda group: (group == UNKNOWN, -groups[group].total()))
    while spare and not _is_safe(pool, variables):
        pool.update(groups[spare.pop()])
    left = set(spare)
    return [group for group in shown if group in left]


def _pair(table: Mapping[tuple[str, str], Cells], whole: list[set[str]], order: Order) -> list[str]:
    """The combinations of groups that are `whole` on both sides, after pooling rows and columns until all is safe."""
    sizes: Counter[tuple[int, str]] = Counter()
    for combination, cells in table.items():
        sizes.update(dict.fromkeys(enumerate(combination), cells.total()))
    while all(whole):
        pooled: defaultdict[tuple[str | None, ...], Cells] = defaultdict(Counter)
        for combination, cells in table.items():
            pooled[tuple(g if g in own else None for g, own in zip(combination, whole, strict=True))].update(cells)
        unsafe = [key for key, cells in pooled.items() if not _is_safe(cells, order)]
        if not unsafe:
            return [" & ".join(key) for key in table if key in pooled]
        blamed = [(side, group) for key in unsafe for side, group in enumerate(key) if group is not None]
        blamed = blamed or [(side, group) for side, own in enumerate(whole) for group in own]
        side, group = min(blamed, key=lambda one: (sizes[one], one))
        whole[side].remove(group)
    return []
