"""The name of everything that is kept in the workspace, or beside the published folders. They are a stored format."""

from pathlib import Path

#: In the output folder, where each run renews them.
INDEX, OVERVIEW, HISTORY = "index.html", "overview.json", "history.parquet"
VALIDATION = "validation.html"


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.warehouse = root / "warehouse.duckdb"
        self.lock = root / "lock"
        self.scratch = root / "scratch"
        self.prefect = root / "prefect"
        self.quarantine = root / "quarantine.csv"
        self.batches = root / "batches.csv"
        self.tombstones = root / "barred.json"
        self.withdrawn = root / "withdrawn.json"
        self.trail = root / "trail.jsonl"
        self.made_public = root / "made-public"  # a file for each public export
        self.failure = root / "failure.json"  # from a night that fails until one finishes
        self.proposals = root / "proposals"
        self.policies = root / "policies"
        self.key_check = root / "key.check"  # the warehouse's, for readers that do not open it
        self.restoring = root / "restoring"  # a checked backup, until all of it has been moved into place
        self.replaced = root / "replaced"  # what restores have set aside
        self.carried = root / "carried.json"  # what a restored or rebuilt warehouse has yet to catch up with

        # Only their owner can read these.
        keys = root / "keys"
        self.pseudonym_key = keys / "pseudonym.key"
        self.signing_key = keys / "signing.key"
        self.prefect_key = keys / "prefect.key"
        self.trail_head = keys / "trail.head"

        # Each run leaves these for readers, who then need neither the warehouse nor its lock.
        snapshot = root / "snapshot"
        self.status = snapshot / "status.json"
        self.daily = snapshot / "daily.parquet"  # every day's counts, in the shape of `trends.daily.DAILY`
        self.findings = snapshot / "findings.json"
        self.validations = snapshot / "validations.jsonl"

        # The one folder for case-level files, and the only one that erasure and retention sweep.
        self.cases = root / "cases"
        self.queue = self.cases / "queue.parquet"
        self.reviewed = self.cases / "reviewed.parquet"
        self.sample = self.cases / "sample.json"  # what labellers are told of the queue
        self.inbox = self.cases / "inbox.sqlite"
        self.weights = self.cases / "weights.parquet"
        self.pairs = self.cases / "pairs.csv"
        self.pair_rows = self.cases / "pairs.parquet"  # the same, with no text altered for a spreadsheet
        self.pair_notes = self.cases / "pairs.json"
        self.learned = self.cases / ".learned"
        self.reviewers = self.cases / "reviewers"
        self.reviewer_overrides = self.reviewers / "overrides"

    @property
    def keyed(self) -> Path:
        """There once case ids are keyed. It lists the folders then in `replaced`, so no backup holds it."""
        return self.root / "keyed.json"

    def side_tables(self, source: str) -> Path:
        return self.root / f"{source}-tables.json"

    def look_back(self, source: str) -> Path:
        """What nights have checked of a database's table. Without it they check everything, so no backup holds it."""
        return self.root / f"{source}-look-back.json"
