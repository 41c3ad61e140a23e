"""Lists and downloads objects in S3-compatible storage."""

import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.protocol import Part, TransientError
from empath_audit.ingest.connectors.stores import Reach, Store, split_glob

_CHUNK_BYTES = 16 << 20
_SETTLE_SECONDS = 1.1

_DENIED = "ACCESS_DENIED|HTTP status 40[13]"
#: The AWS library reports these as faults of the network.
_SET_UP = {
    r"curlCode: (60|77)\b": "the storage's certificate is not trusted. Set AWS_CA_BUNDLE to its authority's PEM file",
    r"(status|response|code) 407\b": "the proxy refused its credentials. Check HTTPS_PROXY and HTTP_PROXY",
}
_TRANSIENT = {
    "NETWORK_CONNECTION|REQUEST_TIMEOUT": "the storage does not answer, or a proxy before it does not",
    r"INTERNAL_FAILURE|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING|HTTP status (5\d\d|408|429)": "the storage is failing",
}
_PERMANENT = {
    "HTTP status 301|PermanentRedirect|AuthorizationHeaderMalformed": "the bucket is in another region. Set AWS_REGION",
    "INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH|ExpiredToken|InvalidToken": (
        "the storage refused the credentials. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"
    ),
    _DENIED: (
        "access is denied. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to a key that may list the bucket and get "
        "its objects, or set AWS_EC2_METADATA_DISABLED=false to use an EC2 instance's role"
    ),
    "NO_SUCH_BUCKET": "there is no such bucket. Check its name, and AWS_ENDPOINT_URL",
    "INVALID_OBJECT_STATE|InvalidObjectState": "the object is archived. Restore it, or leave it out of the path",
    "AWS Error": "the storage refused the request. Check AWS_ENDPOINT_URL, AWS_REGION and this machine's clock",
}


@dataclass
class _InBucket(Reach):
    storage: Any
    walked: Mapping[str, set[str]] | None  # the names in each folder from `root` down, if the listing went that far

    def label(self, address: str) -> str:
        return f"s3://{address}"

    def address(self, label: str) -> str | None:
        return label.removeprefix("s3://") if label.startswith("s3://") else None

    def locate(self, url: str) -> str | None:
        return match[1] if (match := re.fullmatch(r"s3[an]?://(.+)", url)) else None

    def names_in(self, folder: str) -> Collection[str] | None:
        from pyarrow.fs import FileSelector

        if self.walked is not None and self.below(folder):
            return self.walked.get(folder)
        try:
            return [
                info.base_name for info in self.storage.get_file_info(FileSelector(folder, allow_not_found=True))
            ] or None
        except OSError as error:
            if re.search(_DENIED, str(error)):  # a key may be confined to the path
                return None
            raise

    def filesystem(self) -> Any:
        return self.storage


class S3(Store):
    scheme = "s3"

    def reach(self, path: str, base: Path) -> Reach:
        """The objects that a key, a prefix or a glob names, by the rules for local files.

        A library's walk of a bucket skips the folders that it fails to list, so only the matching is left to one.
        """
        from pyarrow.fs import FileSelector

        root, wanted = split_glob("/".join(filter(None, path.removeprefix("s3://").split("/"))))
        storage = _connect(bucket := root.partition("/")[0])
        if not wanted and root != bucket and (info := storage.get_file_info(root)).is_file:
            named = {info.path: Part(f"s3://{info.path}", _stamp(info), storage)}
            return _InBucket(root.rpartition("/")[0], info.base_name, "file", named, storage, None)
        deep = wanted in ("", "**") or "/" in wanted
        listed = storage.get_file_info(FileSelector(root, recursive=deep, allow_not_found=True))
        if not listed and storage.get_file_info(bucket).type.name == "NotFound":
            raise DataError(f"{path}: {_PERMANENT['NO_SUCH_BUCKET']}.")
        walked: dict[str, set[str]] = {}
        files: dict[str, Part] = {}
        reach = _InBucket(
            root, wanted or "**", "glob" if wanted else "folders", files, storage, walked if deep else None
        )
        for info in (info for info in listed if info.is_file):
            walked.setdefault(info.path.rpartition("/")[0], set()).add(info.base_name)
            if reach.covers(info.path) and "/~$" not in info.path:
                files[info.path] = Part(f"s3://{info.path}", _stamp(info), storage)
        return reach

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
        if cause := next((cause for sign, cause in _SET_UP.items() if re.search(sign, text)), None):
            return DataError(f"{place}: {cause}.")
        if cause := next((cause for sign, cause in _TRANSIENT.items() if re.search(sign, text)), None):
            return TransientError(cause)
        return next(
            DataError(f"{place}: {cause}.") for sign, cause in _PERMANENT.items() if re.search(sign, marker + text)
        )


def keep_off_instance_metadata(environment: MutableMapping[str, str]) -> None:
    """The AWS library asks the instance metadata address for a region and a role, unless this says exactly `true`."""
    if environment.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        environment["AWS_EC2_METADATA_DISABLED"] = "true"


def _connect(bucket: str) -> Any:
    keep_off_instance_metadata(os.environ)
    from pyarrow import fs

    endpoint = os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL") or None
    region = os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION") or None
    certificates = (name := os.getenv("AWS_CA_BUNDLE")) and Path(name).expanduser()
    if certificates and not certificates.is_file():
        raise SettingsError(f"AWS_CA_BUNDLE: there is no file {certificates}. Set it to a file of PEM certificates.")
    return fs.S3FileSystem(
        region=region,
        endpoint_override=endpoint and endpoint.rstrip("/"),
        connect_timeout=10,
        request_timeout=60,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
        proxy_options=proxy_for(endpoint or f"{bucket}.s3.{region or 'us-east-1'}.amazonaws.com"),
        tls_ca_file_path=str(certificates) if certificates else None,
    )


def proxy_for(endpoint: str) -> dict[str, Any] | None:
    """What the proxy variables say, as PyArrow takes it. The AWS library ignores them."""
    from urllib import request

    target = urlsplit(endpoint if "://" in endpoint else f"https://{endpoint}")
    proxies = request.getproxies_environment()
    kind = target.scheme if target.scheme in proxies else "all"
    if kind not in proxies or request.proxy_bypass_environment(target.netloc, proxies):  # type: ignore[attr-defined]
        return None
    with suppress(ValueError):
        proxy = urlsplit(proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}")
        if proxy.hostname and (port := {"http": 80, "https": 443}.get(proxy.scheme)):
            user = {"username": unquote(proxy.username or ""), "password": unquote(proxy.password or "")}
            return {"scheme": proxy.scheme, "host": proxy.hostname, "port": proxy.port or port, **user}
    raise SettingsError(f"{kind.upper()}_PROXY is not an HTTP proxy's address. Set it as in http://proxy:3128.")


def _stamp(info: Any) -> str:
    return f"{info.size}:{info.mtime_ns}"
