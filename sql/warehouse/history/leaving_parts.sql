-- Grain: one row per part with versions in `_leaving`, with their count and their days.
select
    source,
    count(*),
{% if kind == "decisions" %}
    min(local_day(decided_at, decided_at_utc)),
    max(local_day(decided_at, decided_at_utc))
{% else %}
    null,
    null
{% endif %}
from _leaving
join {{ kind }}_versions using (load_id, position)
group by source
