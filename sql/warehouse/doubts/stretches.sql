-- Grain: one row per day, or per source file, that has scores. In order.
-- The mean leaves out the largest, so that one stray score does not pass for a change of scale.
select
    {{ "local_day(decided_at, decided_at_utc)" if by_day else "source" }} as name,
    count(*) as n,
    max(size) as largest,
    coalesce((fsum(size) - max(size)) / nullif(count(*) - 1, 0), max(size)) as typical
from (select *, abs({{ score }}) as size from current_decisions where {{ score }} is not null)
{% if not by_day %}
join (select load_id, source, source_rank from loads) using (load_id)
{% endif %}
group by name
order by {{ "name" if by_day else "max(source_rank)" }}
