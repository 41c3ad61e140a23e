"""Chooses cuts on the earlier cases, measures them on the later ones, and says whether to change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from empath_audit import sql
from empath_audit.analyses.thresholds import cautions, wording
from empath_audit.analyses.thresholds.cases import Cases, Split, split
from empath_audit.analyses.thresholds.measures import Scales
from empath_audit.analyses.thresholds.search import SLACK, best_cuts
from empath_audit.analyses.thresholds.study import Choice, Estimate, Option, Study
from empath_audit.metrics.design import UNKNOWN, Attribute
from empath_audit.metrics.selection import depends_on_decision
from empath_audit.prose import listed, quoted
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Ints

MOST_GROUPS = 20
_GAINS = ("fairer", "cheaper")
_RAREST = 0.05  # a cut that leaves fewer cases on one side meets any gap by deciding nothing
_COSTLY = 0.05  # more errors per case, past which a cut must meet the constraint beyond chance


def study_thresholds(
    con: sql.Connection, settings: Settings, attributes: Sequence[Attribute], *, pending: bool = False
) -> Study | None:
    """Of the table `judgements`. None unless the settings ask for it. `pending`: outcomes are still arriving."""
    if (asked := settings.thresholds) is None:
        return None
    blank = Study(
        wording.lacking(settings) or "",
        asked.constraint,
        asked.ratio if asked.by_ratio else asked.gap,
        tuple(asked.attributes(settings.observed_groups)),
        asked.costs.model_dump(),
        attribute=asked.per_group,
    )
    if blank.sentence:
        return blank
    cases = split(con, settings, attributes)
    if cases is None or min(cases.earlier.known, cases.later.known) < settings.min_group:
        return replace(blank, sentence=wording.too_few(settings.min_group))
    if pending:
        return replace(blank, sentence=wording.PENDING)
    if len(cases.cuts) < 2:
        return replace(blank, sentence=wording.ONE_SCORE)
    return _Fit(settings, cases, blank).study()


class _Fit:
    def __init__(self, settings: Settings, cases: Split, blank: Study) -> None:
        self.settings, self.split, self.blank = settings, cases, blank
        self.scales = Scales(settings, cases)
        self.across = [name for name in blank.across if self.scales.compared[name].sum() >= 2]
        self.logged = settings.columns.decides("model")
        self.rarest = min(_RAREST, _rarer(cases.earlier, cases.earlier.model) / 2) if self.logged else _RAREST
        self.single = 0
        self.per_group: Ints | None = None

    def study(self) -> Study:
        cases = self.split.everyone
        selective = bool(self.settings.outcome_observed_when) or depends_on_decision(
            (cases.human, cases.model), cases.outcome >= 0, cases.n
        )
        if not self.across:
            sentence = wording.too_few_groups(self.blank, self.settings.min_group)
            return replace(self.blank, sentence=sentence, warnings=(cautions.UNSEEN,) * selective)
        self.single = self._best_single()
        self.per_group = self._best_per_group()
        names = ["current"] * self.logged + ["single"] + ["per_group"] * (self.per_group is not None)
        later = self.split.later
        ways = {name: self._decided(name, later) for name in names}
        study = replace(
            self.blank,
            single=float(self.split.cuts[self.single]),
            earlier_cases=self.split.earlier.known,
            later_cases=self.split.later.known,
            later_from=self.split.later_from,
            options={name: self._option(name) for name in names},
            curve=tuple(self._curve()),
            group_rates=tuple(rate for name in self.across for rate in self.scales.group_rates(later, name, ways)),
        )
        if study.attribute and self.per_group is not None:
            groups, own = self.split.attributes[study.attribute], self.scales.compared[study.attribute]
            cuts = dict(zip(groups, self.split.cuts[self.per_group].tolist(), strict=True))
            study = replace(study, per_group=cuts, on_single=tuple(np.array(groups)[~own].tolist()))
        single = self._verdict(study, "single", selective)
        choice, verdict = self._choose(study, single, selective)
        study = replace(study, recommended=choice if verdict in _GAINS else None)
        warnings = tuple(self._warnings(study, selective))
        sentence = wording.sentence(study, choice, verdict, single_works=single in _GAINS)
        return replace(study, sentence=sentence, warnings=warnings)

    def _decided(self, name: str, cases: Cases) -> Ints:
        if name == "current":
            return cases.model
        if name == "per_group" and self.per_group is not None:
            return (cases.step >= self.per_group[cases.groups[self.across[0]]]).astype(int)
        return (cases.step >= self.single).astype(int)

    def _best_single(self) -> int:
        """The cheapest that meets the constraint, or else the nearest to it."""
        scales, earlier = self.scales, self.split.earlier
        table = scales.by_cut(earlier, self.across[0])
        rarer = table.sum(axis=(1, 2)).min(axis=1) / earlier.n.sum()
        excess = np.nan_to_num(scales.worst_by_cut(earlier, self.across), nan=2) - scales.allowed - SLACK
        lopsided = (rarer == 0) | (rarer < min(self.rarest, rarer.max()))
        return int(np.lexsort((scales.mean(table, scales.prices), np.maximum(excess, 0), lopsided))[0])

    def _best_per_group(self) -> Ints | None:
        scales, asked = self.scales, self.scales.asked
        if asked.per_group is None or (own := scales.compared[asked.per_group]).sum() > MOST_GROUPS:
            return None
        table = scales.by_cut(self.split.earlier, asked.per_group)[:, own]
        rates, costs = np.moveaxis(scales.rates(table)[0], 0, -1), (table * scales.prices).sum(axis=(2, 3)).T
        found = best_cuts(rates, costs, lambda low: low / asked.ratio if asked.by_ratio else low + asked.gap)
        assert found is not None  # the lowest cut gives every group the same rates
        cuts = np.full(len(own), self.single)
        cuts[own] = found
        return cuts

    def _unfairness(self, name: str, cases: Cases) -> dict[str, float]:
        decided = self._decided(name, cases)
        found = {own: self.scales.unfairness(self.scales.table(cases, own, decided), own) for own in self.across}
        return {own: float(value) for own, value in found.items() if not np.isnan(value)}

    def _option(self, name: str) -> Option:
        scales, earlier, later = self.scales, self.split.earlier, self.split.later
        decided, worst = self._decided(name, later), max(self._unfairness(name, earlier).values(), default=None)
        rarer = _rarer(earlier, self._decided(name, earlier))
        return Option(
            meets=worst is not None and worst <= scales.allowed + SLACK and rarer > 0 and rarer >= self.rarest,
            earlier_disparity=worst if worst is None or not self.blank.by_ratio else 1 - worst,
            disparities={own: self._shown(scales.estimate(later, own, decided)) for own in self.split.attributes},
            accuracy=scales.accuracy(later, decided),
            cost=scales.cost(later, decided),
            positive_share=float((later.n * decided).sum() / later.n.sum()),
            accuracy_change=scales.change(scales.hits, later.model, decided)
            if self.logged and name != "current"
            else None,
        )

    def _shown(self, own: Estimate | None) -> Estimate | None:
        return Estimate(1 - own.value, 1 - own.high, 1 - own.low) if own and self.blank.by_ratio else own

    def _curve(self) -> Iterator[tuple[float, float, float, float]]:
        scales, later = self.scales, self.split.later
        table, worst = scales.by_cut(later, self.across[0]), scales.worst_by_cut(later, self.across)
        means = scales.mean(table, scales.hits), scales.mean(table, scales.prices)
        points = np.stack([self.split.cuts, *means, 1 - worst if self.blank.by_ratio else worst], axis=1)
        return map(tuple, points[1:][~np.isnan(worst[1:])].tolist())

    def _choose(self, study: Study, single: wording.Verdict, selective: bool) -> tuple[Choice, wording.Verdict]:
        """One cut for everyone comes first, unless per-group cuts clearly cost less or it gains nothing."""
        if self.per_group is None or not study.options["per_group"].meets:
            return "single", single
        ways = (self._decided(name, self.split.later) for name in ("single", "per_group"))
        if single in _GAINS and self.scales.change(self.scales.prices, *ways).high >= 0:
            return "single", single
        return "per_group", self._verdict(study, "per_group", selective)

    def _verdict(self, study: Study, name: str, selective: bool) -> wording.Verdict:
        scales, later, everyone = self.scales, self.split.later, self.split.everyone
        option, new = study.options[name], self._decided(name, later)
        if not option.meets:
            return "unmet"
        if not self.logged:
            return "no_baseline"
        if (self._decided(name, everyone) == everyone.model).all():
            return "same"
        if selective and cautions.mostly_unseen(later, new != later.model):
            return "unseen"
        if study.worst(option) is None:
            return "untested"
        alike = min(scales.cost(later, np.full_like(new, side)) for side in (0, 1))
        if option.cost >= alike and option.cost > study.options["current"].cost:
            return "useless"
        changes = {own: change for own in self.across if (change := scales.widening(own, later.model, new))}
        for own, change in changes.items():
            if change.low > 0 and self._unfairness(name, later)[own] > scales.allowed:
                return "less_fair"
        gain = self._gain(name, changes)
        if gain == "noise":
            return gain
        if max(self._unfairness(name, later).values()) > scales.allowed + SLACK:
            return "missed"
        return "costly" if self._is_costly(new) and not self._clearly_meets(name) else gain

    def _is_costly(self, new: Ints) -> bool:
        scales = self.scales
        per_error = scales.prices.sum() / 2
        return bool(scales.change(scales.prices, self.split.later.model, new).value > _COSTLY * per_error)

    def _clearly_meets(self, name: str) -> bool:
        parts = [(cases, self._decided(name, cases)) for cases in (self.split.earlier, self.split.later)]
        estimates = (self.scales.estimate(cases, own, decided) for cases, decided in parts for own in self.across)
        return all(own.high <= self.scales.allowed for own in estimates if own)

    def _gain(self, name: str, changes: Mapping[str, Estimate]) -> wording.Verdict:
        scales, later, everyone = self.scales, self.split.later, self.split.everyone
        # The logged decisions were not fitted here, so every case may testify that they break the constraint.
        before = self._unfairness("current", self.split.earlier)
        for own in sorted(before, key=before.__getitem__)[-1:]:
            now = scales.estimate(everyone, own, everyone.model)
            if now and now.low > scales.allowed and own in changes and changes[own].high < 0:
                return "fairer"
        return "cheaper" if scales.change(scales.prices, later.model, self._decided(name, later)).high < 0 else "noise"

    def _warnings(self, study: Study, selective: bool) -> Iterator[str]:
        scales, later = self.scales, self.split.later
        if study.per_group:
            yield cautions.UNLAWFUL
        elif name := study.attribute:
            yield f"No per-group thresholds were sought: {name} has over {MOST_GROUPS} groups. Merge some with values."
        yield from wording.stray_single(study)
        if selective:
            yield cautions.UNSEEN
        yield from cautions.drift(self.split, self.settings.positive_name or "")
        for name in study.across:
            groups = np.array(self.split.attributes[name])
            if small := groups[~scales.compared[name] & (groups != UNKNOWN)].tolist():
                yield (
                    f"The constraint does not protect these groups of {name}, which have under "
                    f"{self.settings.min_group:,} earlier cases behind a rate: {listed([*map(quoted, small)])}."
                )
        if self.settings.automatic:
            yield cautions.REFERRAL
        if study.recommended:
            new = self._decided(study.recommended, later)
            for name in self.split.attributes:
                if name not in self.across and (change := scales.widening(name, later.model, new)) and change.low > 0:
                    yield (
                        f"The proposal clearly worsens the {wording.measured(study)} across {name}, which the "
                        "constraint does not cover."
                    )


def _rarer(cases: Cases, decided: Ints) -> float:
    """The share of the cases that get the rarer decision."""
    positive = float((cases.n * decided).sum() / cases.n.sum())
    return min(positive, 1 - positive)
