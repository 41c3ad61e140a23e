-- Macros. The keyed hash that a tombstone holds in place of a case id or a pseudonym.
create or replace temp macro mark(stored) as left(sha256({{ key | text }} || nfc_normalize(stored)), 32)
