"""Lists and downloads objects in S3-compatible storage."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Any

from empath_audit import progress
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.retries import TransientError, with_retries
from empath_audit.ingest.formats.registry import FORMATS, suffix_of
from empath_audit.settings.sources import S3_PATH, S3_SCHEME

_CHUNK_BYTES = 16 << 20
_SETTLE_SECONDS = 1.1

_PASSING = {
    "NETWORK_CONNECTION|REQUEST_TIMEOUT": "the storage does not answer",
    r"INTERNAL_FAILURE|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING|HTTP status (5\d\d|408|429)": "the storage is failing",
}
_LASTING = {
    "HTTP status 301|PermanentRedirect|AuthorizationHeaderMalformed": "the bucket is in another region. Set AWS_REGION",
    "INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH|ExpiredToken|InvalidToken": (
        "the storage refused the credentials. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"
    ),
    "ACCESS_DENIED|HTTP status 40[13]": (
        "access is denied. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to a key that may list the bucket and get "
        "its objects, or set AWS_EC2_METADATA_DISABLED=false to use an EC2 instance's role"
    ),
    "NO_SUCH_BUCKET": "there is no such bucket. Check its name, and AWS_ENDPOINT_URL",
    "INVALID_OBJECT_STATE|InvalidObjectState": "the object is archived. Restore it, or leave it out of the path",
    "AWS Error": "the storage refused the request. Check AWS_ENDPOINT_URL, AWS_REGION and this machine's clock",
}


@dataclass(frozen=True)
class S3Object:
    label: str
    listed: str  # its size and time in the listing
    storage: Any = field(repr=False, compare=False)

    def stamp(self) -> str:
        return self.listed

    def download(self, target: Path) -> None:
        progress.say(f"Downloading {self.label}")

        def attempt() -> None:
            with target.open("wb") as copy:
                self._read(copy.write)

        with_retries(self.label, attempt)

    def sha256(self) -> str:
        def attempt() -> str:
            content = hashlib.sha256()
            self._read(content.update)
            return content.hexdigest()

        return with_retries(self.label, attempt)

    def _read(self, take: Callable[[bytes], object]) -> None:
        key = self.label.removeprefix(S3_SCHEME)
        with _explained(self.label):
            before = self.storage.get_file_info(key)
            if not before.is_file:
                raise DataError(f"{self.label} was deleted during the run. Run again.")
            # Times are in whole seconds. Once the object's second has passed, any rewrite changes its stamp.
            time.sleep(min(max(before.mtime_ns / 1e9 + _SETTLE_SECONDS - time.time(), 0), _SETTLE_SECONDS))
            with self.storage.open_input_file(key) as source:
                while chunk := source.read(_CHUNK_BYTES):
                    take(chunk)
            if _stamp(self.storage.get_file_info(key)) != _stamp(before):
                raise TransientError("the object changed while it was read")


def find_objects(pattern: str) -> list[S3Object]:
    """The objects that a key, a prefix or a glob names, by the rules for local files."""
    if not S3_PATH.fullmatch(pattern):
        raise SettingsError("An S3 path is s3://bucket/prefix/*.csv, with credentials only in the environment.")
    storage = _connect()
    found = with_retries(pattern, lambda: _list(storage, pattern))
    return [S3Object(S3_SCHEME + info.path, _stamp(info), storage) for info in found]


def keep_off_instance_metadata(environment: MutableMapping[str, str]) -> None:
    """The AWS library asks the instance metadata address for a region and a role, unless this says exactly `true`."""
    if environment.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        environment["AWS_EC2_METADATA_DISABLED"] = "true"


def _connect() -> Any:
    keep_off_instance_metadata(os.environ)
    from pyarrow import fs

    def variable(*names: str) -> str | None:
        return next(filter(None, map(os.environ.get, names)), None)

    endpoint = variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
    return fs.S3FileSystem(
        region=variable("AWS_REGION", "AWS_DEFAULT_REGION"),
        endpoint_override=endpoint and endpoint.rstrip("/"),
        connect_timeout=10,
        request_timeout=60,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
    )


def _list(storage: Any, pattern: str) -> list[Any]:
    from pyarrow.fs import FileSelector

    parts = [part for part in pattern.removeprefix(S3_SCHEME).split("/") if part]
    fixed = list(takewhile(lambda part: not re.search(r"[*?\[]", part), parts))
    prefix, wanted = "/".join(fixed), parts[len(fixed) :]
    with _explained(pattern):
        if not wanted and len(fixed) > 1 and (info := storage.get_file_info(prefix)).is_file:
            return [info]
        deep = len(wanted) != 1 or wanted == ["**"]
        listed = storage.get_file_info(FileSelector(prefix, recursive=deep, allow_not_found=True))
        if not listed and storage.get_file_info(parts[0]).type.name == "NotFound":
            raise DataError(f"{pattern}: {_LASTING['NO_SUCH_BUCKET']}.")
    files = [info for info in listed if info.is_file and (wanted or suffix_of(Path(info.path)) in FORMATS)]
    return [info for info in files if _matches(info.path.split("/")[len(fixed) :], wanted or ["**"])]


def _matches(name: Sequence[str], wanted: Sequence[str]) -> bool:
    if not name or not wanted:
        return not name and not wanted
    if name[0].startswith((".", "~$")) and not wanted[0].startswith("."):
        return False
    if wanted[0] == "**":
        return _matches(name, wanted[1:]) or _matches(name[1:], wanted[1:]) or _matches(name[1:], wanted)
    return fnmatchcase(name[0], wanted[0]) and _matches(name[1:], wanted[1:])


def _stamp(info: Any) -> str:
    return f"{info.size}:{info.mtime_ns}"


@contextmanager
def _explained(place: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _, marker, text = str(error).rpartition("AWS Error")  # what comes before it quotes the key
        if not marker:
            raise
        for sign, cause in _PASSING.items():
            if re.search(sign, text):
                raise TransientError(cause) from None
        cause = next(cause for sign, cause in _LASTING.items() if re.search(sign, marker + text))
        raise DataError(f"{place}: {cause}.") from None
