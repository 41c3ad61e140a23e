-- Grain: one row per item among $rows, with the record that it came from.
select rowid + 1 as item, _row as record
from {{ store | name }}
where rowid + 1 in (select unnest($rows::bigint[]))
