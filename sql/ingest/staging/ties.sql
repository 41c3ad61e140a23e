-- Grain: one row per staged row of a table's batch. `_tie` rises with the cursor, and is equal where that is.
create or replace temp view _rows as
select staged.*, ties._tie
from {{ rows }} as staged
left join (select _row, min(_row) over (partition by {{ cursor | name }}) as _tie from {{ log | name }}) as ties using (_row)
