-- Grain: one row per pair of parts where newer rows of one lose to rows of the other that have other values.
-- Call it after window/current.sql. Content is as old as its first load under any path, so a file that is archived or
-- read again is not new. Within one run, the files' own times tell, unless they were written together.
with arrivals as (
    select
        load_id,
        source,
        arg_min(run, load_id) over content as run,
        first(modified_ns order by load_id) over content as modified_ns
    from loads
    where kind = $kind and status = 'loaded'
    window content as (partition by sha256)
)

select
    newer.source,
    older.source,
{% if updated %}
    in_utc(loser.updated_at, loser.updated_at_utc) is distinct from in_utc(winner.updated_at, winner.updated_at_utc),
{% else %}
    false,
{% endif %}
    count(distinct key_hash) as n
from (select *, hash({{ key | join(", ") }}) as key_hash from live_{{ kind }}) as loser
join (select *, hash({{ key | join(", ") }}) as key_hash from _ranked_{{ kind }}) as winner using (key_hash)
join arrivals as newer on newer.load_id = loser.load_id
join arrivals as older on older.load_id = winner.load_id
where (newer.run > older.run or newer.run = older.run and newer.modified_ns > older.modified_ns + $together_ns)
{% if kind == "outcomes" %}
    and loser.case_id in (select case_id from current_decisions)
{% endif %}
    and (false
{% for name in said %}
        or loser.{{ name | name }} is distinct from winner.{{ name | name }}
{% endfor %}
{% for outcome in outcomes %}
        or loser.{{ outcome }} <> winner.{{ outcome }}
{% endfor %}
    )
group by all
order by n desc, 1, 2, 3
