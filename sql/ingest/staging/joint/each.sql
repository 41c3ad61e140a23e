-- Grain: one row per file and row that the query gives for that file alone.
{% from "ingest/staging/joint/positions.sql" import member %}
select _members._member, answer.*
from unnest({{ members }}::bigint[]) as _members(_member), lateral (
    with {{ relation | name }} as not materialized (from {{ table }} where {{ member("_position") }} = _members._member)
    from (
{{ query }}
    )
) as answer
order by all
