-- Grain: one row if the column holds the number $code, else none.
select true
from {{ store | name }}
where try_cast({{ column }} as double) = try_cast($code as double)
limit 1
