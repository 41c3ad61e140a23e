"""Hive partitions: folders named `key=value`, which stand for a column of the files below them."""

from urllib.parse import unquote

#: Keys and values, outermost first. None is a blank.
Partition = tuple[tuple[str, str | None], ...]

_BLANK = "__HIVE_DEFAULT_PARTITION__"


def partition_of(label: str) -> Partition:
    pairs = (folder.split("=", 1) for folder in label.split("/")[:-1] if "=" in folder)
    return tuple(
        (unquote(key), None if value == _BLANK else unquote(value).strip() or None) for key, value in pairs if key
    )
