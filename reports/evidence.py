"""The report's input with the look-ups and the wording that findings and sections share."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

from empath_audit.analyses.by_texts import of_people
from empath_audit.metrics.design import CHALLENGER_PREFIX, FINAL, STAGE_PREFIX, Design
from empath_audit.metrics.results import Detail
from empath_audit.prose import quoted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.figures import Figures
from empath_audit.settings.scales import RATERS


class _BySubject(dict[str, str]):
    """Words for each subject that decides. Those for a stage or a challenger hold its name."""

    def __init__(self, stage: str, challenger: str, **others: str) -> None:
        super().__init__(others)
        self._named = {STAGE_PREFIX: stage, CHALLENGER_PREFIX: challenger}

    def __missing__(self, subject: str) -> str:
        kind, colon, name = subject.partition(":")
        return self._named[kind + colon].format(quoted(name))

    def get(self, subject: str, default: Any = None) -> Any:
        return self[subject] if subject in self or subject.startswith(tuple(self._named)) else default


NAMES = _BySubject(
    "the stage {}",
    "the challenger {}",
    human="people",
    model="the model",
    human_initial="people before advice",
    final="the whole process",
)
LABELS = _BySubject(
    "Stage {}",
    "Challenger {}",
    human="People",
    model="Model",
    human_initial="People before advice",
    final="Final decision",
)
ON_TEXTS = {"human": " on people's texts", "model": " on a model's texts"}
_PAIR = ("human", "model")
SCORES = {"model": "Model's score", "human": "People's score", "human_initial": "People's score before advice"}


def _populations(subjects: list[str], design: Design) -> list[list[str]]:
    together = (FINAL, "model") if design.automatic and not design.stages else () if design.automatic else _PAIR
    found: dict[str, list[str]] = {}
    for subject in subjects:
        found.setdefault("" if subject in together else subject, []).append(subject)
    return list(found.values())


class Evidence:
    def __init__(self, content: ReportInput) -> None:
        """Where people wrote some texts and a model others, it holds the audit of people's."""
        self.content = content = replace(content, results=of_people(content.results, content.design.origins))
        self.design = design = content.design
        self.results = content.results
        self.figures = Figures(content)
        #: Those whose decisions take effect, people first.
        self.deciders = [subject for subject in ("human", "model") if subject in design.deciders]
        #: The same after the final decision, if there is one, and before the stages of a funnel.
        self.subjects = [FINAL] * (FINAL in design.subjects) + self.deciders + [own.subject for own in design.stages]
        self.paired = len(self.deciders) == 2
        #: The subjects, in lists of those who decided the same cases. Only these may be set side by side.
        self.populations = _populations(self.subjects, design)
        self.at_cutoff = bool(design.ratings and self.deciders)  # a decision is a rating's side of the cut-off
        known = content.results.figures.filter(metric="adjusted_ratio")["value"].count()
        #: A public version that compares no group like for like.
        self.hides_like = content.protected and not known
        self.roles = dict(content.columns).keys()
        #: A row is a case that can be found by its id, as matched pairs need.
        self.has_files = "case_id" in self.roles and not (design.counted or design.ratings or content.protected)
        self.attributes = [attribute.name for attribute in design.attributes]
        self.pairs = {f"{first} & {second}": (first, second) for first, second in combinations(self.attributes, 2)}
        self.positive, self.negative = ("", "") if design.positive is None else design.sides([design.positive])
        self.favourable, self.unfavourable = design.sides(design.favourables) if design.favourables else ("", "")

    @cached_property
    def whole(self) -> "Evidence":
        """Of all texts, whoever wrote them: for what is said of the log itself."""
        return Evidence(replace(self.content, results=self.results.whole)) if self.results.whole else self

    @property
    def harmful_error(self) -> str | None:
        """The error rate that costs a person the favourable decision, `fpr` or `fnr`, if either does."""
        positive = (self.design.positive,)
        return (
            "fnr" if self.design.favourables == positive else "fpr" if self.design.unfavourables == positive else None
        )

    @property
    def where_pairs(self) -> str:
        """Where the operator finds the matched pairs. A one-off audit keeps none."""
        if self.content.period is None:
            return "use `empath audit --pairs FILE`"
        return "see `cases/pairs.csv` in the workspace"

    def detail(self, kind: type[Detail]) -> Detail:
        """An analysis's detail, or an empty one if it was not run or is withheld."""
        return self.results.detail(kind) or kind()

    def setting(self, role: str) -> str:
        """Where a role is mapped, for a remedy. In a wide log of ratings, each construct maps its own raters."""
        wide = self.design.ratings is not None and self.roles.isdisjoint(RATERS)
        return f"`constructs.NAME.{role}`" if wide and role in RATERS else f"`columns.{role}`"

    def heading(self, metric: str) -> str:
        """A rate's name in the user's own classes."""
        return {
            "selection_rate": f"Chose {self.positive}",
            "favourable_rate": f"Chose {self.favourable}",
            "fpr": f"Wrongly chose {self.positive}",
            "fnr": f"Wrongly chose {self.negative}",
            "accuracy": "Decided correctly",
            "ppv": f"Proved right about {self.positive}",
        }[metric]

    def among(self, metric: str, subject: str = "") -> str:
        """The cases that a rate is a share of."""
        if metric == "ppv":
            return f"such decisions{self.scope(subject)}"
        cases = "referred cases" if self.scope(subject) else "cases"
        cases += " that reached it" * subject.startswith(STAGE_PREFIX)
        right = {"fpr": self.negative, "fnr": self.positive}.get(metric)
        return f"{cases} where {right} was right" if right else cases

    def scope(self, subject: str) -> str:
        """What to add to a claim about people, where they saw only some of the cases."""
        return " on referred cases" if self.design.automatic and subject == "human" else ""

    def who(self, subject: str) -> str:
        return NAMES[subject] + self.scope(subject)

    def label(self, subject: str) -> str:
        return LABELS[subject] + self.scope(subject)
