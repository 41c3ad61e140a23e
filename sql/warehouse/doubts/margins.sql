-- Grain: one row. Signs that some rows of a counted table are totals of others.
{% set kind = columns | map("name") | join(", ") %}
with filled as (from counted_rows where "count" > 0),

kinds as (select count(*) as n, 2 * max("count") = sum("count") as halved from filled group by {{ kind }})

select
    -- One row is as large as all the others together.
    (select count(*) > 3 and 2 * max("count") = sum("count") from filled) as grand,
    -- The same holds among the rows of every kind, which differ only in a column that is not mapped.
    (select count(*) > 2 and bool_and(halved) from kinds) as within_kinds
