-- Grain: one row per key that any record has, in the order that the commonest records give them.
with layouts as (
    select json_keys(json) as keys, count(*) as records
    from (
{{ records }}
    )
    group by keys
),

-- A row for each key must not carry its record's whole list of keys, which can be very long.
uses as (
    select unnest(keys) as key, generate_subscripts(keys, 1) as position, layout, records
    from (select *, row_number() over () as layout from layouts)
),

per_layout as (
    select key, min((-records, position)) as rank, count(*) > 1 as repeated
    from uses
    group by layout, key
)

select key, bool_or(repeated) as repeated
from per_layout
group by key
order by min(rank), key
limit {{ most }}
