-- Grain: one row. Why some current row is not on today's scales, or null if all are.
select min({{ reason }}) as reason from current_{{ kind }} as d
