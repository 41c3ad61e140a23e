-- Grain: one row, with whether the cell of row $last looks cut short.
-- In a column of ids or measures most values occur once, so there it must also begin another value, or be the shortest.
with stub as (select {{ column | name }} as cell from {{ log | name }} where _row = $last),

others as (select {{ column | name }} as other, cell from {{ log | name }}, stub where _row <> $last)

select
    not bool_or(other is not distinct from cell) and coalesce(
        2 * approx_count_distinct(other) <= count(*) or bool_or(starts_with(other, cell)) or bool_and(length(other) > length(cell)),
        true
    )
from others
