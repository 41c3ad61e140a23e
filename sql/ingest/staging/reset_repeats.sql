-- Grain: one row per row that stays set aside. Takes back those that were copies or contradictions.
delete from _set_aside_rows where fate = 'duplicate' or reason = $reason
