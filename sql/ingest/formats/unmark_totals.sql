-- Grain: one row per row of the file.
-- Only the last row can be a table's totals. Above it, "Total" is a value like any other.
update {{ store | name }}
set mark = null
where mark = 'total'
    and (select count(*) > 1 or max(rowid) < (select max(rowid) from {{ store | name }} where mark is null)
        from {{ store | name }}
        where mark = 'total')
