-- Grain: one row. Whether nearly every case has a value of its own.
select count(distinct {{ value }}) >= 0.99 * count({{ "distinct case_id" if cases_repeat else "*" }}) as is_id
from current_decisions
where {{ value }} is not null
