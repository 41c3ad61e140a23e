-- Grain: that of `_set_aside_rows`.
-- Takes back the rows that were set aside as copies or contradictions.
delete from _set_aside_rows where fate = 'duplicate' or reason = $reason
