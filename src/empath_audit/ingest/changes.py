"""Which parts of a source differ from what was last loaded."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.paths import completes_line, sha256_of


@dataclass(frozen=True)
class LastLoads:
    by_label: dict[str, dict[str, Any]]
    fingerprint: str
    max_bad_share: float

    def _has(self, label: str, column: str, value: str) -> bool:
        """Whether it was read as it would be today, with this `stamp` or `sha256`."""
        load = self.by_label.get(label)
        return load is not None and load["fingerprint"] == self.fingerprint and load[column] == value

    def lacks(self, part: Part) -> bool:
        """Whether it has changed, or is a batch blocked by bad rows that are now few among those that followed."""
        if not self._has(part.label, "stamp", part.stamp):
            return True
        bad = self.by_label[part.label]["blocking_rows"]
        return bool(bad and part.span and bad / self.span(part) <= self.max_bad_share)

    def only_touched(self, part: Part) -> bool:
        """Whether it has a new stamp and its old content, as far as can be told without a download."""
        if not part.path or self._has(part.label, "stamp", part.stamp):
            return False
        return self._has(part.label, "sha256", part.sha256 or sha256_of(part.label, part.path))

    def completes(self, part: Part) -> bool:
        """Whether it has been fetched, and goes on from the middle of the last line that was stored from it."""
        stored = self.by_label.get(part.label, {}).get("stored")
        return bool(
            part.path and stored and stored["bytes"] and completes_line(part.path, stored["bytes"], stored["sha256"])
        )

    def span(self, part: Part) -> int:
        """A batch must not be blocked only because a night was quiet, or because its good rows have moved on."""
        return part.span and max(part.span, int(self.by_label.get(part.label, {}).get("most_rows", 0)))

    def gone(self, parts: Iterable[Part], skipped: Iterable[str] = ()) -> dict[str, str]:
        """The status of each part that is no longer listed, though it was looked for."""
        present = {part.label for part in parts}.union(skipped)
        return {label: load["status"] for label, load in self.by_label.items() if label not in present}
