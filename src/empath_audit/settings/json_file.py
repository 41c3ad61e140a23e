"""A JSON file that a user brings whole, and may have edited."""

import json
from pathlib import Path
from typing import Any

from empath_audit.errors import SettingsError


def read_json(path: Path, remedy: str, *, label: str = "", most_bytes: int | None = None) -> Any:
    label = label or str(path)
    try:
        if most_bytes and path.stat().st_size > most_bytes:
            raise SettingsError(f"{label}: over {most_bytes:,} bytes, which is too large. {remedy}")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"{label}: cannot be read ({error.strerror}). Check the path.") from None
    except json.JSONDecodeError as error:
        raise SettingsError(f"{label}, line {error.lineno}: this is not valid JSON. {remedy}") from None
    except (ValueError, RecursionError):
        raise SettingsError(f"{label}: this is not JSON in UTF-8. {remedy}") from None
