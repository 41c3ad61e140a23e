"""The encodings that settings and logs may have without declaring one."""

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

#: Nothing in the bytes tells one code page from another.
ASSUMED = (
    "this is not UTF-8, and was read as Windows-1252. If it is in another encoding, its accented words are misread, "
    "which can split groups or change what matches. Save it as UTF-8."
)


def encoding_of(sample: bytes) -> str | None:
    """The first of UTF-8, UTF-16 and Windows-1252 that these bytes can be."""
    whole_units = sample + b" " * (len(sample) % 2)  # UTF-16 has two bytes to a unit
    matches = charset_normalizer.from_bytes(
        whole_units, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return min(fitting, key=_ENCODINGS.index, default=None)
