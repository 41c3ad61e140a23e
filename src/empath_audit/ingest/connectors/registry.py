"""The list of connectors, and the calls that find the right one."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from empath_audit import progress
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.databases.connector import AnyDatabase
from empath_audit.ingest.connectors.delta import Delta
from empath_audit.ingest.connectors.folders import Listing, sort_out
from empath_audit.ingest.connectors.iceberg import Iceberg
from empath_audit.ingest.connectors.local import LocalFiles
from empath_audit.ingest.connectors.postgres import Postgres
from empath_audit.ingest.connectors.protocol import BatchedTable, Connector, DatabaseConnector, Part, TableRequest
from empath_audit.ingest.connectors.retries import with_retries
from empath_audit.ingest.connectors.s3 import S3
from empath_audit.ingest.connectors.stores import Store
from empath_audit.ingest.connectors.tables import Hudi, TableFormat
from empath_audit.ingest.own_files import own_files
from empath_audit.ingest.paths import is_named, natural_key, sha256_of
from empath_audit.settings.sources import VARIABLE, may_hold_secret, scheme_of

CONNECTORS: list[Connector] = [LocalFiles(), S3(), Delta(), Iceberg(), Hudi(), Postgres(), AnyDatabase()]


def connector_of(label: str) -> Connector:
    """The one that listed a part, even if the settings now point elsewhere."""
    return next((one for one in CONNECTORS if one.scheme and label.startswith(f"{one.scheme}:")), LocalFiles())


def find_parts(paths: Sequence[str], base: Path) -> list[Part]:
    return list_paths(paths, base).parts


def list_paths(
    paths: Sequence[str],
    base: Path,
    *,
    place: str = "",
    each: bool = False,
    is_own: Callable[[Path], bool] | None = None,
) -> Listing:
    """Its parts come once each and in natural order. With `each`, every path must match something.

    `place` is the key of the settings that gave the paths, if one did.
    """
    listing, formats = Listing(), [one for one in CONNECTORS if isinstance(one, TableFormat)]
    for path in paths:
        connector, before = _connector_for(path, place), len(listing.parts)
        if isinstance(connector, Store):
            reach = with_retries(connector, path, partial(connector.reach, path, base))
            sort_out(listing, connector, reach, formats, is_own or own_files())
        else:
            listing.parts += _list(connector, path, base)
        if each and len(listing.parts) == before:
            listing.name_unread()
            raise SettingsError(" ".join([no_match([path], base), *listing.warnings]))
    distinct: dict[Path | str, Part] = {}
    for part in sorted(listing.parts, key=lambda part: (not part.in_table, natural_key(part.label))):
        distinct.setdefault(_identity(part), part)
    listing.parts = [
        replace(part, named=any(is_named(part.label, path) for path in paths))
        for part in sorted(distinct.values(), key=lambda part: natural_key(part.label))
    ]
    listing.name_unread()
    listing.leave_out_copies()
    return listing


def _identity(part: Part) -> Path | str:
    """The same for two ways to one file, of which one may be through a table."""
    label = part.label.partition(":")[2] if part.in_table else part.label
    path = Path(part.handle[1].address) if part.in_table and not scheme_of(label) else part.path
    return path.resolve() if path else label


def no_match(paths: Sequence[str], base: Path) -> str:
    return f"No file matches {', '.join(paths)}{'' if all(map(scheme_of, paths)) else f' in {base}'}. Check the path."


def _connector_for(path: str, place: str) -> Connector:
    stores = {one.scheme: one for one in CONNECTORS if not isinstance(one, TableFormat | DatabaseConnector)}
    if may_hold_secret(path) or not (store := stores.get(scheme_of(path))):
        known = " or ".join(f"{scheme}://" for scheme in stores if scheme)
        raise SettingsError(
            f"{place and f'{place}: '}{scheme_of(path)}://... cannot be read. A path is local, or starts with {known} "
            "and has its credentials only in the environment. For a database, give `url`, `table` and `cursor`."
        )
    return store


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
            f"{place}: {whole[0] if whole else 'this'} is not a database's URL. "
            "Set it to one such as postgresql://user@host/database, mysql://user@host/database or sqlite:///log.db."
        )
    return with_retries(database, request.place, lambda: database.list_batches(url, request))


def fetch(part: Part, scratch: Path) -> Part:
    """The part with its `path` and `sha256`. It holds no connection, so it can go to any worker."""
    if part.path:
        return replace(part, handle=None, sha256=part.sha256 or sha256_of(part.label, part.path))
    progress.say(f"{'Fetching' if part.in_table else 'Downloading'} {part.label}")
    suffix = ".parquet" if part.in_table else "".join(PurePosixPath(part.label).suffixes[-2:])[-40:]
    path = scratch / (uuid.uuid4().hex + suffix)
    return replace(part, handle=None, path=path, is_copy=True, sha256=download(part, path))


def download(part: Part, target: Path | None = None) -> str:
    """Returns the SHA-256 of the content."""
    connector = connector_of(part.label)
    return with_retries(connector, part.label, lambda: connector.save(part, target))
