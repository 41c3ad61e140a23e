-- Grain: one row per data row. rowid numbers them for free unless records were left out between them.
select *, {{ "row_number() over ()" if gaps else "rowid - %d + 1" % first }} as _row
from {{ store | name }}
where mark is null
