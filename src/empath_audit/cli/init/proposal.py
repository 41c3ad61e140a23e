"""The roles that have been found so far, and the columns that are still free."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from empath_audit.cli.init.profiles import Profile

Test = Callable[[Profile], object]

DECIDERS = ("human", "model", "human_initial", "outcome")


@dataclass
class ProposedSettings:
    columns: list[Profile]
    roles: dict[str, Profile] = field(default_factory=dict)
    raters: list[Profile] = field(default_factory=list)  # a column for each reviewer; the first has the role `human`
    constructs: dict[str, dict[str, Profile]] = field(default_factory=dict)  # of a wide log of ratings, by role
    groups: dict[str, Profile] = field(default_factory=dict)  # by kind
    cases_repeat: bool = False  # several reviewers judge each
    doubted_id: Profile | None = None  # named like a case id, but its rows differ in the model's answer or the outcome

    @property
    def deciders(self) -> list[Profile]:
        wide = [column for roles in self.constructs.values() for column in roles.values()]
        return [*(self.roles[role] for role in DECIDERS if role in self.roles), *self.raters[1:], *wide]

    @property
    def ratings(self) -> bool:
        """Whether every decision is one of several numbers."""
        return bool(self.deciders) and "score" not in self.roles and all(column.graded for column in self.deciders)

    @property
    def free(self) -> list[Profile]:
        taken = {*self.roles.values(), *self.deciders, *self.groups.values()}
        return [column for column in self.columns if column not in taken and column.filled]

    def find(self, *tests: Test, among: Iterable[Profile] | None = None) -> Profile | None:
        """The tests run from the surest down. The first that any column passes must single out one, or copies of it."""
        free = self.free
        pool = free if among is None else [column for column in among if column in free]
        for test in tests:
            if found := [column for column in pool if test(column)]:
                return found[0] if all(column.cells.equals(found[0].cells) for column in found) else None
        return None

    def take(self, role: str, *tests: Test, among: Iterable[Profile] | None = None) -> None:
        if role not in self.roles and (column := self.find(*tests, among=among)):
            self.roles[role] = column
