"""Keyed pseudonyms: without the workspace's secret, a guessed id cannot be checked against one."""

import hmac
import unicodedata


def pseudonym(secret: bytes, identity: str) -> str:
    return hmac.digest(secret, unicodedata.normalize("NFC", identity.strip()).encode(), "sha256")[:12].hex()
