"""The encodings that settings and logs may have without declaring one."""

import charset_normalizer

#: Nothing in the bytes tells one code page from another.
ASSUMED = (
    "this is not UTF-8, and was read as Windows-1252. If it is in another encoding, its accented words are misread, "
    "which can split groups or change what matches. Save it as UTF-8."
)


def encoding_of(content: bytes) -> str | None:
    """UTF-8 or UTF-16 if these bytes are valid as such, else Windows-1252 if they can be that."""
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # No text is scored for looking like prose: cells are not, and a score takes UTF-8's "©2026" for Windows-1252.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else None
