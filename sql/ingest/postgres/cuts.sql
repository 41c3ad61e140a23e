-- Grain: one row per new batch of a PostgreSQL table, with its last cursor value. Rows that tie share a batch.
-- A mistyped year must not become a cut, or every row until then would fall in one batch.
select cut::text
from (
    select
        t.{{ cursor | name }} as cut,
        row_number() over rising as n,
        lead(false, 1, true) over rising as is_last
    from {{ table }} as t
    where t.{{ cursor | name }} {{ "> %s::%s" % (cuts[-1] | text, type) if cuts else "is not null" }}
{% if timed %}
        and t.{{ cursor | name }} < now() + interval '1 day'
{% endif %}
    window rising as (order by t.{{ cursor | name }})
) as numbered
where n % {{ size }} = 0 or is_last
group by numbered.cut
order by numbered.cut
