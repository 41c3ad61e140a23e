"""A driver's values as text, spelt as PostgreSQL spells them, with nothing rounded."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

_DAY = 86_400


def spell(value: Any, mark: str) -> str | None:
    """`mark` is the decimal mark that the source declares."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark)
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return (digits.rstrip("0").rstrip(".") if "." in digits else digits).replace(".", mark)
    if isinstance(value, datetime):
        return str(value) if value.tzinfo is None else str(value.astimezone(UTC)).removesuffix(":00")
    if isinstance(value, timedelta):
        return spell(Decimal(value // timedelta(microseconds=1)).scaleb(-6), mark)
    if isinstance(value, pa.MonthDayNano):
        return spell((30 * value.months + value.days) * _DAY + Decimal(value.nanoseconds).scaleb(-9), mark)
    if isinstance(value, bytes | bytearray | memoryview):
        text = bytes(value).decode(errors="surrogateescape")
        return text if text.isprintable() else f"\\x{value.hex()}"
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
    return str(value)


def single_precision(values: Sequence[float | None]) -> list[float | None]:
    """Widened, the four-byte 0.7 is 0.699999988, which falls on the wrong side of a cut at 0.7."""
    return [None if value is None else float(str(np.float32(value))) for value in values]


def from_literal(literal: str) -> Any:
    """The value that SQLite's `quote` spelt."""
    if literal == "NULL":
        return None
    if literal.startswith("'"):
        return literal[1:-1].replace("''", "'")
    if literal.startswith("X"):
        return bytes.fromhex(literal[2:-1])
    return int(literal) if literal.lstrip("-").isdigit() else float(literal)
