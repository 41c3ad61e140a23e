-- Grain: one row per stored version that is past retention. Call it with `current_decisions` over the expired days.
-- Where a key's current version goes, so do the others, or an outranked one would take its place.
{% from "warehouse/window/in_window.sql" import in_window %}
create or replace temp table _expiring as
select load_id, position, case_id, local_day(decided_at, decided_at_utc) as day
from decisions_versions as version
where {{ in_window(window) }} or exists (
    from current_decisions as current
    where true
{% for column in key %}
        and current.{{ column }} is not distinct from version.{{ column }}
{% endfor %}
)
