-- Grain: one row per data row of a regular file, from the copy of its cells.
select *, file_row_number + 1 as _row
from {{ rows }}
