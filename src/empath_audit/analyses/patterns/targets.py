"""The rates that are searched, which follow from what the log holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from empath_audit.analyses.patterns.risk import Risk, log_odds
from empath_audit.analyses.patterns.rules import Kind
from empath_audit.analyses.patterns.sample import Sample
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import Observation
from empath_audit.prose import quoted
from empath_audit.stats.arrays import Floats, Ints, Mask

_SCORE_BANDS, _ROWS_PER_BAND = 40, 200


@dataclass(frozen=True)
class TargetRate:
    """A share of some rows. Rows are only ever compared within a stratum."""

    rows: Mask
    event: Mask
    strata: Ints
    clusters: tuple[Ints, ...]

    def among(self, rows: Mask) -> "TargetRate":
        return replace(self, rows=self.rows & rows)

    def given(self, segment: Mask) -> "TargetRate":
        return replace(self, strata=self.strata * 2 + segment)


@dataclass(frozen=True)
class Target:
    kind: Kind
    subject: str
    among: str
    rate: TargetRate
    chose: str = ""  # the decision that the rate counts, if it counts only one
    barred: tuple[str, ...] = ()  # sources of variables that would say nothing about it
    other_party: TargetRate | None = None
    against_advice: TargetRate | None = None
    mirror: TargetRate | None = None  # people's error in the opposite direction
    model_mirror: TargetRate | None = None
    parts: tuple[TargetRate, ...] = ()  # each of these must be raised too
    predicted: Floats | None = None  # each row's chance of the event, by the model's own score
    risk: Risk | None = None  # None if nothing in the log predicts it
    cuts: tuple[float, ...] = ()  # the risks at which a decision could rightly turn
    matched: bool = False  # its rates are compared at like risk

    def at_like_risk(self, rows: Mask) -> "Target":
        """The same, for comparisons among these rows."""
        assert self.risk
        bands = self.risk.bands(self.rate.rows & rows)

        def banded(rate: TargetRate | None) -> TargetRate | None:
            return rate and replace(rate, strata=bands)

        return replace(
            self,
            rate=replace(self.rate, strata=bands),
            other_party=banded(self.other_party),
            against_advice=banded(self.against_advice),
            mirror=banded(self.mirror),
            model_mirror=banded(self.model_mirror),
            matched=True,
        )


def targets_of(design: Design, sample: Sample, observation: Observation) -> tuple[list[Target], list[str]]:
    """With a note on each kind that the outcomes or the settings rule out."""
    maker = _Maker(design, sample)
    people, model = "human" in design.deciders, "model" in design.deciders
    known = sample.outcome >= 0
    targets: list[Target] = []
    notes = []
    if design.unripe and known.any():
        known = np.zeros_like(known)
        notes.append("Many outcomes are still to come, so patterns in the errors are not searched for.")
    if known.any() and people:
        if observation.only_decision is not None:
            notes.append(
                f"Outcomes are known only where people chose {quoted(observation.only_decision)}, so overcautious, "
                "overlenient and shared errors are not searched for: they would only reflect that rule."
            )
        else:
            if design.favourable is None:
                notes.append(
                    "The settings name no favourable class, so no error counts as overcautious or overlenient."
                )
            else:
                targets += maker.human_errors(design.favourables)
            targets += [maker.shared_error()] if model else []
    if known.any() and model:
        if "model" in design.scores:
            targets += maker.blind_spots()
        elif design.ratings is None:
            notes.append("The settings name no model score, so the model's blind spots are not searched for.")
    if people and known.any() and "model" in design.scores and not design.scores["model"].probability:
        notes.append(
            "The model's score is not known to be a probability, so no rule tests its uncertainty. If it is one in "
            "percent, give it the range 0 to 100."
        )
    if people and model and not design.labellers and (observation.selection or 2 * known.sum() < len(known)):
        targets += maker.overrides()
    return [target for target in targets if target.rate.rows.any()], notes


class _Maker:
    def __init__(self, design: Design, sample: Sample) -> None:
        self._design, self._sample = design, sample
        self._flat = np.zeros(len(sample.score), dtype=np.int64)
        self._bands = self._score_bands()
        known = sample.outcome >= 0
        self._human_error = self._rate(known & (sample.human >= 0), sample.human != sample.outcome, self._bands)
        self._model_error = TargetRate(
            known & (sample.model >= 0) & sample.first_of_case, sample.model != sample.outcome, self._bands, ()
        )

    def _score_bands(self) -> Ints:
        """The model errs, and is overruled, more where it is unsure. Comparing like scores leaves that out."""
        score = self._sample.score
        scored = score[~np.isnan(score)]
        if not len(scored):
            return self._flat
        bands = int(np.clip(len(scored) // _ROWS_PER_BAND, 10, _SCORE_BANDS))
        edges = np.unique(np.quantile(scored, np.arange(1, bands + 1) / bands, method="lower"))
        return np.searchsorted(edges, score) * (len(self._design.classes) + 1) + self._sample.model + 1

    def _rate(self, rows: Mask, event: Mask, strata: Ints) -> TargetRate:
        return TargetRate(rows, event, strata, self._sample.clusters)

    def human_errors(self, favourable: Sequence[int]) -> Iterator[Target]:
        sample = self._sample
        good, bad = self._design.sides(favourable)

        def wrong(decisions: Ints, deserved: bool) -> TargetRate:
            rows = (sample.outcome >= 0) & (_among(sample.outcome, favourable) == deserved) & (sample.human >= 0)
            return self._rate(rows & (decisions >= 0), _among(decisions, favourable) != deserved, self._flat)

        odds = log_odds(sample, sample.outcome >= 0, _among(sample.outcome, favourable))
        cuts = [0.0]  # even odds, and the risk at which the model's decisions turn
        if odds is not None and (decided := sample.model >= 0).any():
            cuts.append(float(np.quantile(odds[decided], 1 - _among(sample.model[decided], favourable).mean())))
        kinds: dict[Kind, tuple[bool, str, str]] = {
            "overcautious": (True, good, bad),
            "overlenient": (False, bad, good),
        }
        for kind, (deserved, right, chose) in kinds.items():
            own, model = wrong(sample.human, deserved), wrong(sample.model, deserved)
            sign = -1 if deserved else 1
            yield Target(
                kind,
                "human",
                f"cases where {right} was right",
                own,
                chose,
                other_party=model,
                against_advice=own.among(model.rows & ~model.event),
                mirror=wrong(sample.human, not deserved),
                model_mirror=wrong(sample.model, not deserved),
                risk=None if odds is None else Risk(sign * odds, self._flat),
                cuts=tuple(sign * cut for cut in cuts),
            )

    def _against_model(self, decisions: Ints) -> Risk | None:
        """How far each case lies from the model's side, by the way that these decisions are usually made."""
        sample, chosen = self._sample, self._one_side()
        odds = log_odds(sample, decisions >= 0, _among(decisions, chosen))
        by_model = _among(sample.model, chosen)
        return None if odds is None else Risk(np.where(by_model, -odds, odds), by_model.astype(np.int64))

    def _one_side(self) -> tuple[int, ...]:
        return self._design.favourables or ((1,) if len(self._design.classes) == 2 else ())

    def shared_error(self) -> Target:
        """If only one party errs more, errors overlap more by arithmetic alone. So both must."""
        human, model = self._human_error, self._model_error
        rows = human.rows & (self._sample.model >= 0)
        both = self._rate(rows, human.event & model.event, self._bands)
        parts = (model, human.among(rows & model.event))
        # A risk fitted to the outcomes would hold what both of them miss, and so explain it away.
        risk = self._against_model(self._sample.human)
        among = "cases with a known outcome"
        return Target("shared_error", "pair", among, both, barred=("score",), parts=parts, risk=risk)

    def blind_spots(self) -> Iterator[Target]:
        """Also by the model's decision: a score that is too low adds errors to one and takes them from the other."""
        sample, design = self._sample, self._design
        scored, two = ~np.isnan(sample.score), len(design.classes) == 2
        predicted = None
        if two and design.scores["model"].probability:
            predicted = np.where(sample.model == design.positive, 1 - sample.chance, sample.chance)
        for index in (None, 0, 1) if two else (None,):
            rows = scored if index is None else scored & (sample.model == index)
            chose = "" if index is None else quoted(design.classes[index])
            yield Target(
                "model_blind_spot",
                "model",
                f"cases where the model chose {chose}" if chose else "cases with a known outcome",
                self._model_error.among(rows),
                chose,
                barred=("score", "trace"),
                other_party=self._human_error.among(rows),
                predicted=predicted,
            )

    def overrides(self) -> Iterator[Target]:
        sample, design = self._sample, self._design
        rows = (sample.human >= 0) & (sample.model >= 0)
        chosen = self._one_side()
        if not chosen:
            rate = self._rate(rows, sample.human != sample.model, self._bands)
            yield Target("override", "pair", "cases", rate, barred=("score",))
            return
        by_model = _among(sample.model, chosen)
        reversed_ = _among(sample.human, chosen) != by_model
        one, rest = design.sides(chosen)
        risk = self._against_model(sample.model)
        for side, advised, chose in ((by_model, one, rest), (~by_model, rest, one)):
            rate = self._rate(rows & side, reversed_, self._bands)
            among = f"cases where the model chose {advised}"
            yield Target("override", "pair", among, rate, chose, barred=("score",), risk=risk)


def _among(decisions: Ints, classes: Sequence[int]) -> Mask:
    return np.isin(decisions, classes, kind="sort")  # for a few classes, several times faster than its default
