-- Grain: one row, with the keys in the window whose latest versions lie in $sources and differ.
-- Call it after window/current.sql. A blank outcome contradicts none.
with latest as (
    select live.*, hash({{ key | join(", ") }}) as key_hash
    from live_{{ kind }} as live
    where load_id in (select load_id from loads where source in (select unnest($sources::varchar[])))
        and hash({{ key | join(", ") }}) in (select hash({{ key | join(", ") }}) from _ranked_{{ kind }})
{% if kind == "outcomes" %}
        and case_id in (select case_id from current_decisions)
{% endif %}
{% if updated %}
    qualify rank() over (partition by key_hash order by in_utc(updated_at, updated_at_utc) desc nulls last) = 1
{% endif %}
)

select count(*)
from (
    select key_hash
    from latest
    group by key_hash
    having count(distinct hash({{ said | map("name") | join(", ") }})) > 1
{% for outcome in outcomes %}
        or count(distinct {{ outcome }}) > 1
{% endfor %}
)
