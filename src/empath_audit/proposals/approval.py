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
from empath_audit.proposals.proposal import Proposal, read_proposals
from empath_audit.settings.model import Settings
from empath_audit.storage import json_bytes, write_atomically
from empath_audit.text import MAX_NAME, is_name, tidy

_EVENT = "proposal"


def decide(settings: Settings, kind: str, proposal_id: str, *, approve: bool, by: str) -> Path | None:
    """An approval writes the next version of this kind's policy, and returns its path."""
    by = tidy(by)
    if not is_name(by):
        raise SettingsError(f"A decision needs the name of who makes it, in at most {MAX_NAME} characters.")
    proposal = current(settings, kind)
    if proposal.id != proposal_id:
        raise DataError(f"The {kind} proposal has changed since you read it. Read the new one, then decide.")
    if proposal.body is None:
        raise DataError(f"The {kind} proposal recommends no change, so there is nothing to decide.")
    trail.note_policy(settings)  # if the log cannot be sealed, stop before any policy is written
    folder = settings.paths.policies
    folder.mkdir(exist_ok=True)
    with filelock.FileLock(folder / ".lock"):
        earlier = standing(settings, proposal)
        if earlier and (earlier["approved"] or not approve):
            raise DataError(f"This {kind} proposal was already {told(earlier)}. Nothing has changed.")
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
            policy=path and path.name,
            sha256=path and hashlib.sha256(path.read_bytes()).hexdigest(),
        )
    return path


def decisions(settings: Settings) -> list[dict[str, Any]]:
    """Oldest first: `kind`, `proposal_id`, `approved`, `by`, `at`, and the `policy` file's name and `sha256`."""
    return trail.every(settings, _EVENT)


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
    return f"{'approved' if decision['approved'] else 'rejected'} by {decision['by']} at {decision['at']}"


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
