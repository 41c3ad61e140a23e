"""An approved proposal as a file, and how a program applies it. It imports nothing that runs an audit."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import polars as pl

from empath_audit.errors import DataError
from empath_audit.proposals.proposal import Kind, Proposal

FORMAT = 1


@dataclass(frozen=True)
class Policy:
    kind: Kind
    version: int
    system: str
    proposal_id: str
    approved_by: str
    approved_at: str  # in UTC, as ISO 8601
    summary: str
    warnings: list[str]
    body: Mapping[str, Any]

    def apply(self, frame: Any) -> Any:
        """A copy of a Polars or pandas table that has the log's own column names, with the policy's answers added."""
        apply = import_module(f"empath_audit.proposals.{self.kind}.policy").apply
        if isinstance(frame, pl.DataFrame):
            return frame.with_columns(apply(self.body, frame))
        import pandas as pd

        if not isinstance(frame, pd.DataFrame):
            raise DataError(f"A policy cannot be applied to a {type(frame).__name__}. Pass a Polars or pandas table.")
        # Python objects of mixed types have no Arrow type, so they are read as text, like a file's cells.
        mixed = {name: "string" for name, dtype in frame.dtypes.items() if pd.api.types.is_object_dtype(dtype)}
        answers = apply(self.body, pl.from_pandas(frame.astype(mixed)))
        return frame.assign(**{answers.name: answers.to_pandas().array})


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """Read a file that `empath approve` or the dashboard wrote. It is plain JSON, and reading it runs no code."""
    unlike = DataError(f"{path} is not a policy. Name a file that `empath approve` wrote.")
    try:
        held = json.loads(Path(path).read_bytes())
        if held["format"] > FORMAT:
            raise DataError(f"{path} has format {held['format']}, and this version reads {FORMAT}. Upgrade it.")
        policy = Policy(**{own.name: held[own.name] for own in fields(Policy)})
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError):
        raise unlike from None
    if policy.kind not in get_args(Kind):
        raise unlike
    if Proposal(policy.kind, "", "", policy.body).id != policy.proposal_id:
        raise DataError(
            f"{path} has been edited since it was approved, if only by sorting its keys. Restore it, or approve a new "
            "version."
        )
    return policy
