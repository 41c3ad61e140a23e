"""The workspace's secrets, each a file that only its owner can read."""

import secrets
from pathlib import Path

from empath_audit.errors import DataError
from empath_audit.settings.model import Settings
from empath_audit.storage import write_atomically


def read_or_make(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(path, secrets.token_hex(32).encode(), mode=0o600)
    return path.read_text()


def pseudonym_key(settings: Settings, *, create: bool = False) -> bytes:
    path = settings.paths.pseudonym_key
    if not (create or path.exists()):  # a new key would silently make every reviewer a second person
        raise DataError(f"{path} is missing, and the stored pseudonyms depend on it. Restore it from a backup.")
    return bytes.fromhex(read_or_make(path))
