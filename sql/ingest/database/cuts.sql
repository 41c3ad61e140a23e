-- Grain: one row per new batch of a copied table, with its last cursor value. Rows that tie share a batch.
-- A mistyped year must not become a cut, or every row until then would fall in one batch.
{% from "ingest/database/macros.sql" import instant, rank %}
with last_cut as (select {{ rank("cut", order) }} as rank from (select $last::varchar as cut)),
fresh as (
    select {{ cursor }} as cut, {{ rank(cursor, order) }} as rank
    from {{ copy }}
{% if order == "time" %}
    where {{ instant(cursor) }} < now() + interval 1 day
{% endif %}
),
numbered as (
    select cut, rank, row_number() over (order by rank) as n, count(*) over () as total
    from fresh
    where rank > coalesce((from last_cut), ''::blob)
)
select any_value(cut) from numbered where n % $size = 0 or n = total group by rank order by rank
