-- Grain: no rows, with every column of a table. For any database.
select * from {{ table }} t where 1 = 0
