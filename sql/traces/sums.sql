-- Grain: one row per combination of groups that has a value.
-- Values lie in 0-1 and are added as whole numbers, so the order of rows cannot change a sum.
create or replace temp table count_cells as
select
    {{ groups | leading }}
    count(*) as n,
    sum((value * $unit)::bigint) as total,
    sum((value * value * $unit)::bigint) as squares
from (select *, {{ value }} as value from {{ source }})
where value is not null
group by all
