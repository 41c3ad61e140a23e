-- Grain: one row. One feature, read as numbers.
select
    count(value) as readable,
    count(*) filter (where unreadable) as unreadable,
    coalesce(bool_and(value = trunc(value)), false) as whole,
    max(value) - min(value) + 1 as span
from (select {{ value }} as value, {{ unreadable }} as unreadable from current_decisions)
