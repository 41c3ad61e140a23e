"""`toy://name` is the folder of that name beside the settings. A file called `busy` there fails one download."""

from collections.abc import Iterator
from pathlib import Path

from empath_audit.ingest.connectors.protocol import Connector, Part, TransientError


class Toy(Connector):
    scheme = "toy"

    def list_parts(self, path: str, base: Path) -> Iterator[Part]:
        for file in (base / path.removeprefix("toy://")).glob("*.csv"):
            yield Part(f"{path}/{file.name}", stamp=str(file.stat().st_mtime_ns), handle=file)

    def fetch(self, part: Part) -> Iterator[bytes]:
        if (busy := part.handle.with_name("busy")).exists():
            busy.unlink()
            raise BlockingIOError
        yield part.handle.read_bytes()

    def explain(self, error: Exception, place: str) -> Exception | None:
        return TransientError("the toy is busy") if isinstance(error, BlockingIOError) else None
