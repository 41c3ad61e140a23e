-- Grain: one row, with the first and last day of the staged rows.
select
    local_day(min(decided_at), arg_min(decided_at_utc, decided_at)) as first_day,
    local_day(max(decided_at), arg_max(decided_at_utc, decided_at)) as last_day
from _rows
