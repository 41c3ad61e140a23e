"""The groups of one attribute among a set of stored rows."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from empath_audit import sql
from empath_audit.ingest.fields import group_field
from empath_audit.ingest.paths import natural_key
from empath_audit.ingest.staging.spellings import name_groups, spellings
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.columns import BandedColumn
from empath_audit.text import fold

_STRAIGHT = str.maketrans("‘’´`ʼ“”‐‑–—", "'''''\"\"----")


@dataclass(frozen=True)
class Census:
    spelling: str  # a text expression, never null
    group_of: dict[str, str]  # by spelling
    sizes: dict[str, int]  # by group, in display order


def take_census(con: sql.Connection, relation: str, name: str, column: BandedColumn, key: str = "groups") -> Census:
    field = group_field(name, column, key)
    stored, macros = sql.quote_name(field.stored), sql.macros("warehouse/window/macros")
    if column.bins:
        spelling = macros.band_name(stored, column.bins, band_names(column.bins), UNKNOWN)
        found = spellings(con, relation, spelling)
        group_of = {band: band for band in found}
    else:
        spelling = macros.spelling([stored])
        found = spellings(con, relation, spelling)
        group_of = name_groups(found, column, field.place)
    sizes = dict.fromkeys(in_order(set(group_of.values()), column), 0)
    for found_spelling, n in found.items():
        sizes[group_of[found_spelling]] += n
    return Census(spelling, group_of, sizes)


def in_order(groups: set[str], column: BandedColumn) -> list[str]:
    """Bands from the lowest up, other groups by name, and the unknown last."""
    bands = [band for band in band_names(column.bins) if band in groups] if column.bins else []
    return bands + sorted(groups - set(bands), key=lambda group: (group == UNKNOWN, natural_key(fold(group)), group))


def look_alikes(census: Census, column: BandedColumn) -> list[list[str]]:
    """Names, in the log or the settings, that differ only as typing makes them and mean different groups."""
    declared = [*column.values.items(), *((word, UNKNOWN) for word in column.missing)]
    alike: dict[str, dict[str, str]] = {}
    for name, group in (*zip(census.sizes, census.sizes, strict=True), *census.group_of.items(), *declared):
        plain = re.sub(" ?- ?", "-", unicodedata.normalize("NFKC", fold(name).translate(_STRAIGHT))).rstrip(".")
        alike.setdefault(plain or name, {}).setdefault(fold(group), name)
    # A group may be named as one spelling is, which the settings send elsewhere. That is no slip.
    return [list(names.values()) for names in alike.values() if len(set(map(fold, names.values()))) > 1]


def band_names(bins: tuple[float, ...]) -> list[str]:
    edges = [f"{edge:.12g}" for edge in bins]
    return [f"under {edges[0]}", *(f"{low} to under {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]
