-- Grain: one row, for one challenger.
select count(*) filter ({{ faulty }}) as faults, count({{ decision }}) as sound
from current_decisions as d
