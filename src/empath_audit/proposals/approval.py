"""A named person's decision on a proposal. It needs neither the warehouse nor the lock that a run holds."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from empath_audit.clock import timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import trail
from empath_audit.proposals.policy import FORMAT, Policy
from empath_audit.proposals.proposal import DamagedProposal, Proposal, read_proposals
from empath_audit.prose import quoted
from empath_audit.settings.model import Settings
from empath_audit.storage import json_bytes, write_atomically
from empath_audit.text import MAX_NAME, fold, is_name, tidy

_EVENT = "proposal"
MAX_REASON = 1_000


class RepeatedDecisionError(DataError):
    """The same person has already made the same decision, as after a double click."""


def decide(
    settings: Settings,
    kind: str,
    proposal_id: str,
    *,
    approve: bool,
    by: str,
    reason: str = "",
    reconsider: bool = False,
) -> Path | None:
    """An approval writes the next version of this kind's policy, and returns its path.

    `reconsider` says that whoever approves knows of the proposal's rejection.
    """
    by, reason = tidy(by), tidy(reason)
    if not is_name(by):
        raise SettingsError(f"A decision needs the name of who makes it, in at most {MAX_NAME} characters.")
    if len(reason) > MAX_REASON:
        raise SettingsError(f"A reason has at most {MAX_REASON:,} characters. Shorten it, or refer to a document.")
    proposal = current(settings, kind)
    if isinstance(proposal, DamagedProposal):
        raise DataError(f"The {kind} proposal cannot be decided. {proposal.sentence}")
    if proposal.id != proposal_id:
        raise DataError(f"The {kind} proposal has changed since you read it. Read the new one, then decide.")
    if proposal.body is None:
        raise DataError(f"The {kind} proposal recommends no change, so there is nothing to decide.")
    trail.note_policy(settings)  # if the log cannot be sealed, stop before any policy is written
    folder = settings.paths.policies
    folder.mkdir(exist_ok=True)
    with filelock.FileLock(folder / ".lock"):
        if earlier := standing(settings, proposal):
            _refuse_unless_reconsidered(earlier, approve=approve, by=by, reason=reason, reconsider=reconsider)
        at = timestamp()
        path = _write_policy(settings, folder, proposal, by, at) if approve else None
        trail.record(
            settings,
            _EVENT,
            kind=kind,
            proposal_id=proposal_id,
            approved=approve,
            by=by,
            at=at,
            reason=reason,
            policy=path and path.name,
            sha256=path and hashlib.sha256(path.read_bytes()).hexdigest(),
        )
    return path


def _refuse_unless_reconsidered(
    earlier: dict[str, Any], *, approve: bool, by: str, reason: str, reconsider: bool
) -> None:
    message = f"This {earlier['kind']} proposal was already {told(earlier)}. Nothing has changed."
    if (earlier["approved"], fold(earlier["by"]), earlier["reason"]) == (approve, fold(by), reason):
        raise RepeatedDecisionError(message)
    if earlier["approved"] or not approve:
        raise DataError(message)
    if not reconsider:
        raise DataError(f"{message} To approve it all the same, add `--reconsider`, or reload its page.")
    if not reason:
        raise SettingsError("Approving a proposal that was rejected needs a reason. Nothing has changed.")


def decisions(settings: Settings) -> list[dict[str, Any]]:
    """Oldest first: `kind`, `proposal_id`, `approved`, `by`, `at`, `reason`, and the `policy`'s name and `sha256`."""
    return [{"reason": ""} | facts for facts in trail.every(settings, _EVENT)]


def current(settings: Settings, kind: str) -> Proposal:
    for proposal in read_proposals(settings):
        if proposal.kind == kind:
            return proposal
    raise DataError(f"There is no {kind} proposal. `empath run` makes them, and `empath proposals` lists them.")


def standing(settings: Settings, proposal: Proposal) -> dict[str, Any] | None:
    """The decision that holds for this proposal. Approving another of its kind opens it again."""
    for decision in reversed(decisions(settings)):
        if decision["kind"] == proposal.kind and (decision["approved"] or decision["proposal_id"] == proposal.id):
            return decision if decision["proposal_id"] == proposal.id else None
    return None


def told(decision: dict[str, Any]) -> str:
    why = f" ({quoted(decision['reason'])})" if decision["reason"] else ""
    return f"{'approved' if decision['approved'] else 'rejected'} by {decision['by']} at {decision['at']}{why}"


def _write_policy(settings: Settings, folder: Path, proposal: Proposal, by: str, at: str) -> Path:
    """A version's number is never used again, even if its file has been moved away."""
    assert proposal.body is not None
    prefix = f"{proposal.kind}-v"
    names = [*(path.name for path in folder.iterdir()), *(own["policy"] or "" for own in decisions(settings))]
    numbers = [name.removeprefix(prefix).removesuffix(".json") for name in names if name.startswith(prefix)]
    version = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
    policy = Policy(
        proposal.kind,
        version,
        settings.system,
        proposal.id,
        by,
        at,
        proposal.sentence,
        proposal.warnings,
        proposal.body,
    )
    path = folder / f"{prefix}{version}.json"
    write_atomically(path, json_bytes({"format": FORMAT, **asdict(policy)}), mode=0o444)
    return path
