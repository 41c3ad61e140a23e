-- Grain: one row per version that left its batch of a table, and whose key the table still holds: it was updated, not
-- deleted. It stays only to lend its outcome to a later row that has none.
{% set keys = key | join(", ") %}
{% set outcomes = outcomes or ["outcome"] %}
insert into retirements
with versions as (
    select live.*, source_rank, gone.position is not null as vanished
    from live_{{ kind }} as live
    join loads using (load_id)
    left join (from retirements where fate = 'vanished') as gone using (load_id, position)
    where starts_with(source, $prefix)
),

departed as (select load_id, position, {{ keys }}, {{ outcomes | join(", ") }}, source_rank from versions where vanished),

held as (
    select {{ keys }}, source_rank, [{{ outcomes | join(" is null, ") }} is null] as blank from versions where not vanished
    union all
    select {{ keys }}, source_rank, []
    from set_aside
    join standing_loads using (load_id)
    where kind = $kind and status = 'loaded' and fate = 'quarantined' and starts_with(source, $prefix)
    union all
    select {{ keys }}, null, [] from _filtered_{{ kind }}
)

select load_id, position, 'withdrawn', $load
from departed
join held on {% for column in key %}{{ " and " if not loop.first }}departed.{{ column }} is not distinct from held.{{ column }}{% endfor %}

group by load_id, position
having true
{% for outcome in outcomes %}
    and not bool_and(blank[{{ loop.index }}] is true and {{ outcome }} is not null and departed.source_rank <= held.source_rank)
{% endfor %}
