-- Grain: one row per confirmed pattern of a period that touches these days, latest and best first.
select last_day, conditions
from confirmed_patterns
where last_day >= $start and first_day < $end
order by last_day desc, rank
