-- Grain: one row. Inside a transaction, rowid does not start at 0.
select count(*) as records, count(mark) as marked, coalesce(min(rowid), 0) as first_rowid
from {{ store | name }}
