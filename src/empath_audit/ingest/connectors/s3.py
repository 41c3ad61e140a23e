"""Lists and downloads objects in S3-compatible storage."""

import os
import re
import time
from collections.abc import Iterator, MutableMapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from empath_audit.errors import DataError
from empath_audit.ingest.connectors.protocol import Connector, Part, TransientError
from empath_audit.ingest.formats.registry import FORMATS, suffix_of

_CHUNK_BYTES = 16 << 20
_SETTLE_SECONDS = 1.1

_TRANSIENT = {
    "NETWORK_CONNECTION|REQUEST_TIMEOUT": "the storage does not answer",
    r"INTERNAL_FAILURE|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING|HTTP status (5\d\d|408|429)": "the storage is failing",
}
_PERMANENT = {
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


class S3(Connector):
    scheme = "s3"

    def list_parts(self, path: str, base: Path) -> Iterator[Part]:
        """The objects that a key, a prefix or a glob names, by the rules for local files."""
        storage = _connect()
        return (Part(f"s3://{info.path}", _stamp(info), storage) for info in _list(storage, path))

    def fetch(self, part: Part) -> Iterator[bytes]:
        storage, key = part.handle, part.label.removeprefix("s3://")
        before = storage.get_file_info(key)
        if not before.is_file:
            raise DataError(f"{part.label} was deleted during the run. Run again.")
        # Times are in whole seconds. Once the object's second has passed, any rewrite changes its stamp.
        time.sleep(min(max(before.mtime_ns / 1e9 + _SETTLE_SECONDS - time.time(), 0), _SETTLE_SECONDS))
        with storage.open_input_file(key) as source:
            yield from iter(lambda: source.read(_CHUNK_BYTES), b"")
        if _stamp(storage.get_file_info(key)) != _stamp(before):
            raise TransientError("the object changed while it was read")

    def explain(self, error: Exception, place: str) -> Exception | None:
        _, marker, text = str(error).rpartition("AWS Error")  # what comes before it quotes the key
        if not marker:
            return None
        if cause := next((cause for sign, cause in _TRANSIENT.items() if re.search(sign, text)), None):
            return TransientError(cause)
        return next(
            DataError(f"{place}: {cause}.") for sign, cause in _PERMANENT.items() if re.search(sign, marker + text)
        )


def keep_off_instance_metadata(environment: MutableMapping[str, str]) -> None:
    """The AWS library asks the instance metadata address for a region and a role, unless this says exactly `true`."""
    if environment.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        environment["AWS_EC2_METADATA_DISABLED"] = "true"


def _connect() -> Any:
    keep_off_instance_metadata(os.environ)
    from pyarrow import fs

    endpoint = os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL") or None
    return fs.S3FileSystem(
        region=os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION") or None,
        endpoint_override=endpoint and endpoint.rstrip("/"),
        connect_timeout=10,
        request_timeout=60,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
    )


def _list(storage: Any, pattern: str) -> list[Any]:
    """A library's walk of a bucket skips the folders that it fails to list, so only the matching is left to one."""
    from pyarrow.fs import FileSelector
    from wcmatch import glob

    parts = [part for part in pattern.removeprefix("s3://").split("/") if part]
    fixed = list(takewhile(lambda part: not re.search(r"[*?\[]", part), parts))
    prefix, wanted = "/".join(fixed), "/".join(parts[len(fixed) :]).replace("\\", "\\\\")
    if not wanted and len(fixed) > 1 and (info := storage.get_file_info(prefix)).is_file:
        return [info]
    listed = storage.get_file_info(
        FileSelector(prefix, recursive=wanted in ("", "**") or "/" in wanted, allow_not_found=True)
    )
    if not listed and storage.get_file_info(parts[0]).type.name == "NotFound":
        raise DataError(f"{pattern}: {_PERMANENT['NO_SUCH_BUCKET']}.")
    matcher = glob.compile(wanted or "**", flags=glob.GLOBSTAR | glob.FORCEUNIX, exclude=["**/~$*", "**/~$*/**"])
    files = [info for info in listed if info.is_file and (wanted or suffix_of(Path(info.path)) in FORMATS)]
    return [info for info in files if matcher.match(info.path.removeprefix(f"{prefix}/"))]


def _stamp(info: Any) -> str:
    return f"{info.size}:{info.mtime_ns}"
