-- Grain: as sample.sql, with the very same rows, for a counted table that has no ids.
-- Its millions of cases are of few kinds, so they are numbered kind by kind instead of being sorted.
with kinds as (
    select
{% for name, value in columns.items() %}
        {{ value }} as {{ name }},
{% endfor %}
        hash({{ columns.values() | join(", ") }}) as print,
        {{ reviewer }} as who,
        count(*) as n
    from _judgements
    group by all
),

worked as (select *, sum(print::hugeint * n) over (partition by who) as work from kinds),

ended as (
    select *, sum(n) over (partition by print order by work, who rows unbounded preceding)::bigint + 1 as stop from worked
),

numbered as (
    select *, unnest(range(block, least(block + 1024, stop))) as place
    from (select *, unnest(range(stop - n, stop, 1024)) as block from ended)
)

select (hash(hash(print, place)) >> 11)::bigint as draw, {{ columns | join(", ") }}, who as reviewer
from numbered
where draw < $below
