-- Grain: one row per load, for the latest $most, newest first.
select
    source, kind, status, rows_read, rows_accepted, rows_duplicate, rows_quarantined, rows_filtered, first_day, last_day,
    strftime(loaded_at, '%Y-%m-%dT%H:%M:%SZ') as loaded_at
from loads
order by load_id desc
limit $most
