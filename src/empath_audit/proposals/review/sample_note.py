"""What labellers are told of the sample. It needs no warehouse."""

import json
from dataclasses import asdict, dataclass

from empath_audit.prose import counted
from empath_audit.settings.model import Settings
from empath_audit.storage import write_atomically
from empath_audit.warehouse.answers.form import why_no_sample

ARE_LABELS = "These cases are a random sample, and your answers will count as labels in the next run's figures."
HOW_TO_LABEL = (
    "Work from the top and stop anywhere. Do not skip a hard case: give your best answer, or say that you cannot tell. "
    "The model's verdict is not shown, and an answer given after seeing it is not a label."
)


@dataclass(frozen=True)
class SampleNote:
    period: str
    closed: bool
    labels: int
    wanted: str = ""  # a sentence on how many more the precision wants


def write_note(settings: Settings, note: SampleNote) -> None:
    write_atomically(settings.paths.sample, json.dumps(asdict(note)).encode(), mode=0o600)


def state_of_sample(settings: Settings) -> list[str]:
    """As of the last run, or why `labelled` gives none."""
    if not settings.labelled:
        return []
    if reason := why_no_sample(settings):
        return [f"No sample is drawn to label, so no verdict counts as a label. {reason}"]
    try:
        note = SampleNote(**json.loads(settings.paths.sample.read_bytes()))
    except (OSError, ValueError, TypeError):
        return []
    drawn = f"The sample is of {note.period}, which had {counted(note.labels, 'label')} at the last run. {note.wanted}"
    still_open = "That period has not ended. If it gains cases, label again, or the sample will favour its first days."
    return [drawn.strip(), *[still_open] * (not note.closed)]
