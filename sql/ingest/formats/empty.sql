-- Grain: no rows, for a source that has not even a header.
select 0 as _row
where false
