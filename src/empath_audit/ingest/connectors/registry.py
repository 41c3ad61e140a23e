"""The list of connectors, and the calls that find the right one."""

import hashlib
import os
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from empath_audit import progress
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.local import LocalFiles
from empath_audit.ingest.connectors.postgres import Postgres
from empath_audit.ingest.connectors.protocol import BatchedTable, Connector, DatabaseConnector, Part, TableRequest
from empath_audit.ingest.connectors.retries import with_retries
from empath_audit.ingest.connectors.s3 import S3
from empath_audit.ingest.paths import is_named, natural_key, sha256_of
from empath_audit.settings.sources import VARIABLE, may_hold_secret, scheme_of

CONNECTORS: list[Connector] = [LocalFiles(), S3(), Postgres()]


def connector_of(label: str) -> Connector:
    """The one that listed a part, even if the settings now point elsewhere."""
    return next((one for one in CONNECTORS if one.scheme and label.startswith(f"{one.scheme}:")), LocalFiles())


def find_parts(paths: Sequence[str], base: Path, *, each: bool = False) -> list[Part]:
    """Once each and in natural order. With `each`, every path must match something."""
    found = []
    for path in paths:
        found += (parts := _list(_connector_for(path, base), path, base))
        if each and not parts:
            raise SettingsError(no_match([path], base))
    distinct: dict[Path | str, Part] = {}
    for part in sorted(found, key=lambda part: natural_key(part.label)):
        distinct.setdefault(part.path.resolve() if part.path else part.label, part)
    return [replace(part, named=any(is_named(part.label, path) for path in paths)) for part in distinct.values()]


def no_match(paths: Sequence[str], base: Path) -> str:
    return f"No file matches {', '.join(paths)}{'' if all(map(scheme_of, paths)) else f' in {base}'}. Check the path."


def _connector_for(path: str, base: Path) -> Connector:
    stores = {one.scheme: one for one in CONNECTORS if not (one.signature or isinstance(one, DatabaseConnector))}
    if may_hold_secret(path) or not (store := stores.get(scheme_of(path))):
        raise SettingsError(
            f"A path is local, or starts with {' or '.join(f'{scheme}://' for scheme in stores if scheme)} and has its "
            "credentials only in the environment. For a database, give `url`, `table` and `cursor`."
        )
    signed = (one for one in CONNECTORS if one.signature and _list(store, f"{path}/{one.signature}", base))
    return next(signed, store)


def _list(connector: Connector, path: str, base: Path) -> list[Part]:
    return with_retries(connector, path, lambda: list(connector.list_parts(path, base)))


def read_table(url: str, request: TableRequest) -> BatchedTable:
    """`url` is as the settings give it, with its variables not yet filled in."""
    place = f"{request.place}.url"
    if unset := [name for name in VARIABLE.findall(url) if not os.environ.get(name)]:
        raise SettingsError(f"{place}: {unset[0]} is not set. Set it in the environment that the audit runs in.")
    whole = VARIABLE.fullmatch(url)
    url = os.environ[whole[1]].strip() if whole else VARIABLE.sub(lambda name: quote(os.environ[name[1]], safe=""), url)
    databases = [one for one in CONNECTORS if isinstance(one, DatabaseConnector)]
    if not (database := next((one for one in databases if one.accepts(url)), None)):
        raise SettingsError(
            f"{place}: {whole[0] if whole else 'this'} is not a {' or '.join(one.title for one in databases)} URL. "
            f"Set it to {databases[0].scheme}://user@host/database."
        )
    return with_retries(database, request.place, lambda: database.list_batches(url, request))


def fetch(part: Part, scratch: Path) -> Part:
    """The part with its `path` and `sha256`. It holds no connection, so it can go to any worker."""
    if part.path:
        return replace(part, handle=None, sha256=part.sha256 or sha256_of(part.label, part.path))
    progress.say(f"Downloading {part.label}")
    path = scratch / (uuid.uuid4().hex + "".join(PurePosixPath(part.label).suffixes[-2:])[-40:])
    return replace(part, handle=None, path=path, is_copy=True, sha256=download(part, path))


def download(part: Part, target: Path = Path(os.devnull)) -> str:
    """Returns the SHA-256 of the content."""
    connector = connector_of(part.label)

    def attempt() -> str:
        content = hashlib.sha256()
        with target.open("wb") as copy:
            for chunk in connector.fetch(part):
                copy.write(chunk)
                content.update(chunk)
        return content.hexdigest()

    return with_retries(connector, part.label, attempt)
