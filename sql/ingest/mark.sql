-- The keyed hash under which a case id or a pseudonym is barred.
create or replace temp macro mark(stored) as left(sha256({{ key | text }} || nfc_normalize(stored)), 32)
