-- Grain: one row per live version that came from an earlier read of this source, with what the new read makes of it.
-- An unchanged version stays and its twin is not stored again, so a file that grows costs only its new rows.
{% macro same(columns, left, right) %}
{% for column in columns %}{{ " and " if not loop.first }}{{ left }}.{{ column | name }} is not distinct from {{ right }}.{{ column | name }}{% endfor %}
{% endmacro %}
{% set keys = key | join(", ") %}
create or replace temp table _earlier as
with earlier as (
    select
        live.*,
        loads.lineage,
        loads.sha256,
        gone.position is not null as vanished,
        loads.mapping = $mapping and gone.position is null as comparable
    from live_{{ kind }} as live
    join loads using (load_id)
    left join (from retirements where fate = 'vanished') as gone using (load_id, position)
    where loads.kind = $kind and loads.source = $source
),

accepted as (
    select
        {{ keys }},
{% for outcome in outcomes %}
        count({{ outcome }}) > 0 as has_outcome{{ loop.index }},
{% endfor %}
        {{ "max(in_utc(updated_at, updated_at_utc))" if "updated_at" in stored else "null::timestamp" }} as updated
    from _incoming
    group by all
),

seen as (
    select {{ keys }} from {{ set_aside }}
{% if keys_before_query %}
    union select {{ keys }} from {{ keys_before_query }}
{% else %}
    group by all
{% endif %}
)

select
    earlier.load_id,
    earlier.position,
    twin.position as twin,
    case
        when twin.position is not null then null
        when accepted.case_id is not null then
            -- It is outranked, unless it was updated later or holds an outcome that the new row would blank. That takes
            -- other content under the same settings, and never holds where the source is the whole truth.
            case when not coalesce($lasts and earlier.lineage = $lineage and earlier.sha256 is distinct from $content and (
                in_utc(earlier.updated_at, earlier.updated_at_utc) > coalesce(accepted.updated, '-infinity')
{% for outcome in outcomes %}
                or earlier.{{ outcome }} is not null and not accepted.has_outcome{{ loop.index }}
{% endfor %}
            ), false) then 'withdrawn' end
        when seen.case_id is not null then 'withdrawn'
        when not earlier.vanished then $unseen
    end as fate
from earlier
left join (select *, true as comparable from _incoming) as twin on {{ same(stored + ["comparable"], "earlier", "twin") }}
left join accepted on {{ same(key, "earlier", "accepted") }}
left join seen on {{ same(key, "earlier", "seen") }}
