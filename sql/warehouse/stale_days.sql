-- Grain: one row per day on which any version of a case falls, where a load after $since touched that case.
-- Taking every version's day marks both days when a correction moves a decision.
with touched as (
    select case_id, load_id as by_load from decisions_versions where load_id > $since
    union all
    select case_id, load_id from outcomes_versions where load_id > $since
{% for kind in ("decisions", "outcomes") %}
    union all
    select case_id, greatest(by_load, undone_by)
    from (from withdrawn_versions where greatest(by_load, undone_by) > $since)
    join {{ kind }}_versions using (load_id, position)
{% endfor %}
)

select local_day(decided_at, decided_at_utc) as day, max(by_load) as by_load
from decisions_versions
join touched using (case_id)
group by day
