"""A night's learning: import the verdicts, renew the proposals, and write the review queue and the case weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

import polars as pl

from empath_audit import progress
from empath_audit.analyses.alternatives.search import is_wanted
from empath_audit.proposals.alternative import proposal as alternative
from empath_audit.proposals.correction import proposal as correction_proposal
from empath_audit.proposals.correction.fit import Correction, Unfit, fit
from empath_audit.proposals.correction.weights import find_biases, weigh
from empath_audit.proposals.proposal import DamagedProposal, Kind, Proposal, read_proposals, write_proposal
from empath_audit.proposals.review.inbox import needs_writing
from empath_audit.proposals.review.queue import write_queue
from empath_audit.proposals.review.sample import period_to_label, write_sample
from empath_audit.proposals.review.verdicts import import_verdicts, standing_verdicts
from empath_audit.proposals.rows import Extent, are_pending, find_extent, is_selective, mature, read_rows
from empath_audit.proposals.segments import Segment, distinct, for_policies, read_segments
from empath_audit.proposals.thresholds import proposal as thresholds
from empath_audit.proposals.trust import proposal as trust_proposal
from empath_audit.proposals.trust.estimates import by_part, with_evidence
from empath_audit.reports.thresholds import section
from empath_audit.settings.model import digest
from empath_audit.storage import parquet_bytes, write_atomically
from empath_audit.warehouse.answers.form import counting
from empath_audit.warehouse.publications import basis
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_repeated
from empath_audit.warehouse.window.maturity import find_log_end
from empath_audit.warehouse.window.multipliers import multiplier_of

_TITLES: dict[Kind, str] = {
    "thresholds": section.TITLE,
    "correction": correction_proposal.TITLE,
    "trust": trust_proposal.TITLE,
    "alternative": alternative.TITLE,
}
_PENDING = (
    "Many outcomes are still to come, and those that arrive early are not typical, so none is learned from. Set "
    "outcome_matures_after to the days that the slowest take."
)


def refresh(warehouse: Warehouse, last: date) -> None:
    """Call it after the night's deletions. These take the mark of the last round with them, so it is done again."""
    settings = warehouse.settings
    warnings = import_verdicts(warehouse)
    end = None
    if settings.outcome_matures_after:
        end = find_log_end(warehouse, repeats=find_repeated(warehouse, "decisions"))
    extent = find_extent(warehouse, last, settings.learning.window_days, end)
    for_cuts = find_extent(warehouse, last, settings.thresholds.window_days, end) if settings.thresholds else None
    segments = read_segments(warehouse, extent.window) if extent else []
    verdicts = warehouse.con.sql("select count(*) from verdicts").fetchall()
    to_label = period_to_label(warehouse, last)
    stored = [
        warehouse.last_load(),
        extent,
        for_cuts,
        segments,
        verdicts,
        to_label and (to_label, to_label.last <= last),
    ]
    state = digest([basis(settings), settings.learning, stored, warnings])
    mark = settings.paths.learned
    damaged = any(isinstance(own, DamagedProposal) for own in read_proposals(settings)) or needs_writing(settings)
    if mark.exists() and mark.read_text() == state and not damaged:
        return
    mark.parent.mkdir(exist_ok=True)
    mark.unlink(missing_ok=True)
    round_ = _Round(warehouse, segments, warnings)
    if settings.layout:
        round_.decline("This is made for decisions among classes, and the log holds ratings on a scale.")
    elif role := multiplier_of(settings):
        round_.decline(f"This takes each row for one case, and `columns.{role}` says that rows stand for more.")
    elif settings.labelled == "by_model":
        round_.decline("The labels were drawn within each of the model's decisions, which would bias this.")
    elif extent is None:
        round_.decline("There are no decisions to learn from yet.")
    else:
        progress.say("Learning from disagreements")
        round_.learn(extent, for_cuts)
    if counting(settings):
        write_sample(warehouse, to_label, last)
    if not is_wanted(settings):
        (settings.paths.proposals / "alternative.json").unlink(missing_ok=True)
    if not round_.failed:
        write_atomically(mark, state.encode())


class _Round:
    def __init__(self, warehouse: Warehouse, segments: Sequence[Segment], warnings: list[str]) -> None:
        self.warehouse, self.settings = warehouse, warehouse.settings
        self.segments, self.warnings = segments, warnings
        self.permitted = for_policies(segments, self.settings)
        self.correction: Correction | None = None
        self.failed = False

    def learn(self, extent: Extent, for_cuts: Extent | None) -> None:
        rows = read_rows(self.warehouse, extent)
        with self._contained("thresholds"):
            own = rows if for_cuts in (None, extent) else read_rows(self.warehouse, for_cuts or extent)
            write_proposal(self.settings, thresholds.propose(own, self.settings))
        pending = are_pending(rows)
        with self._contained("correction"):
            if pending:
                raise Unfit(_PENDING)
            self._correct(rows)
        with self._contained("trust"):
            self._trust(rows, pending=pending)
        if is_wanted(self.settings):
            with self._contained("alternative"):
                write_proposal(self.settings, alternative.propose(self.warehouse, extent.window, pending=pending))

    def decline(self, sentence: str, *kinds: Kind) -> None:
        """No earlier round's proposal or file is left to pass for this one's."""
        files = {"correction": self.settings.paths.weights, "trust": self.settings.paths.queue}
        for kind in kinds or _TITLES:
            write_proposal(self.settings, Proposal(kind, _TITLES[kind], sentence))
            if kind in files:
                files[kind].unlink(missing_ok=True)
        if not self.settings.paths.queue.exists():
            self.settings.paths.reviewed.unlink(missing_ok=True)

    @contextmanager
    def _contained(self, kind: Kind) -> Iterator[None]:
        """A failure is named by its type alone, since its text could quote a row."""
        try:
            yield
        except Unfit as reason:
            self.decline(str(reason), kind)
        except OSError:
            raise
        except Exception as error:
            self.failed = True
            sentence = f"This could not be worked out ({type(error).__name__}). The next run tries again."
            progress.say(f"{_TITLES[kind]}: {sentence}")
            self.decline(sentence, kind)

    def _correct(self, rows: pl.DataFrame) -> None:
        settings = self.settings
        correction = fit(rows, self.segments, settings)
        write_proposal(settings, correction_proposal.propose(correction, rows, settings))
        rows = mature(rows)
        segments = distinct(self.permitted, rows)
        weighed = weigh(rows, segments, find_biases(rows, segments, settings), settings)
        export = weighed.select(
            *("case_id", "day", "human", "model", "model_score", "model_version", "outcome"),
            *("weight", "recency", "lean", "why"),
            *(own.holds().alias(f"pattern: {own.name}") for own in segments),
        )
        write_atomically(settings.paths.weights, parquet_bytes(export), mode=0o600)
        self.correction = correction

    def _trust(self, rows: pl.DataFrame, *, pending: bool) -> None:
        """Young cases stay in: they are the ones to review, and a verdict need not wait."""
        settings = self.settings
        if not (settings.columns.decides("human") and settings.columns.decides("model")):
            raise Unfit("Trust and the review queue need both a human decision and the model's. Map them.")
        if pending:
            rows = rows.with_columns(outcome=pl.lit(None, pl.String))
        segments = distinct(self.permitted, rows)
        shown = distinct([own for own in self.segments if own not in self.permitted], rows)
        evidence = with_evidence(rows, standing_verdicts(self.warehouse), settings)
        parts, evidence = by_part(evidence, segments, by_decision=is_selective(rows, settings))
        proposal = trust_proposal.propose(evidence, parts, shown, find_biases(rows, segments, settings), settings)
        if not counting(settings):
            write_queue(self.warehouse, evidence, self.correction)
        warnings = [*self.warnings, *[_PENDING] * pending, *proposal.warnings]
        write_proposal(settings, replace(proposal, warnings=warnings))
