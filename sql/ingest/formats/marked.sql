-- Grain: one row per record that is not data, with its position among all records.
select rowid - {{ first }} + 1 as record, mark
from {{ store | name }}
where mark is not null
order by record
