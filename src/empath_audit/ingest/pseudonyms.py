"""Keyed pseudonyms: without the workspace's secret, a guessed id cannot be checked against one."""

import hmac
import unicodedata

from empath_audit.text import fold_person


def pseudonym(secret: bytes, identity: str) -> str:
    return hmac.digest(secret, unicodedata.normalize("NFC", identity.strip()).encode(), "sha256")[:12].hex()


def author_pseudonym(secret: bytes, name: str) -> str:
    """Of a name that was typed, whatever its capitals. It is never that of a log's reviewer, whose capitals count."""
    return pseudonym(secret, "\0author:" + fold_person(name))
