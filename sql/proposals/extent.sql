-- Grain: one row, on the judgements of the $days days up to the latest that has any. `print` changes when they do.
with latest as (select max(day) as last_day from disagreement_rows where day <= $last)

select last_day, count(*) as judgements, bit_xor(hash(load_id, position, outcome)) as print
from disagreement_rows, latest
where day > last_day - $days::integer and day <= last_day
group by last_day
