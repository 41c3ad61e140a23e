-- Grain: one row if the column holds a number that is not among $codes, else none.
select true
from {{ store | name }}
where try_cast({{ column }} as double) not in (
    select code from (select try_cast(unnest($codes) as double) as code) where code is not null
)
limit 1
