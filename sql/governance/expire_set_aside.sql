-- Grain: one row, the number of rows deleted.
-- Deletes the set-aside rows that are past retention. One without a date takes the last day of its file, and in a file
-- without dates, such as outcomes, the day on which it was read.
delete from set_aside
using loads
where loads.load_id = set_aside.load_id
    and coalesce(local_day(decided_at, decided_at_utc), last_day, loaded_at::date) < $first_kept
