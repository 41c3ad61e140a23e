-- Grain: one row per case of `_queued`, with its item and the free text of the judgement that is shown.
select
    case_id,
    mark('item:' || case_id) as item,
{% for role in ("rationale", "text") %}
    {{ "min(version." ~ role ~ ")" if role in stored else "null::varchar" }} as {{ role }}{{ "," if not loop.last }}
{% endfor %}
from _queued
join (select case_id, day, human, load_id, position from disagreement_rows) as own using (case_id, day, human)
join (select * exclude (case_id) from decisions_versions where case_id in (select case_id from _queued)) as version
    on version.load_id = own.load_id and version.position = own.position
group by case_id
