-- Grain: one row per cause of what has changed in the window since load $since.
-- It compares what ranked first then with what does now, as in current.sql, so a row that is sent again or is
-- outranked is no cause, and a correction that is taken back is one.
{% from "warehouse/window/in_window.sql" import in_window %}
{% set references = (outcomes or ["outcome"]) | join(", ") %}
{# Each live version of the touched cases, once for then and once for now. #}
{% macro live(kind) %}
    select
        versions.*,
        hash({{ case_key | join(", ") }}) as case_hash,
        case when coalesce({{ references }}) is not null then hash({{ references }}) end as known,
        is_now,
        {{ "coalesce(epoch_us(in_utc(updated_at, updated_at_utc)), -(1::bigint << 62)) * (1::hugeint << 32) + " if updated }}place as rank,
        -- The load that has brought it in or taken it away since, or 0.
        case when not is_now then coalesce(gone.by_load, 0) when load_id > $since then load_id else 0 end as by_load
    from (from {{ kind }}_versions semi join cases using (case_id)) as versions
    join places using (load_id)
    left join withdrawn as gone using (load_id, position)
    cross join (values (false), (true)) as moments(is_now)
    where case when is_now then gone.by_load is null else load_id <= $since and coalesce(gone.by_load > $since, true) end
{% endmacro %}
-- Ranks and values are plain numbers, so that a period in which every case was touched still fits in memory.
with places as (select load_id, row_number() over (order by source_rank, load_id) as place from loads),

withdrawn as (
    select load_id, position, min(by_load) as by_load from retirements where fate = 'withdrawn' group by all
),

touched as (
{% for kind in kinds %}
    {{ "union all" if not loop.first }}
    select case_id from {{ kind }}_versions where load_id > $since
    union all
    select case_id from {{ kind }}_versions semi join (from withdrawn where by_load > $since) using (load_id, position)
{% endfor %}
),

cases as (select case_id from decisions_versions semi join touched using (case_id) where {{ in_window(window) }}),

decisions as (
    select
        case_hash,
        hash({{ key | join(", ") }}) as key_hash,
        is_now,
        arg_max(hash({{ said | join(", ") }}), rank) as said,
        arg_max(({{ in_window(window) }})::int, rank)::boolean as here,
        arg_max(by_load, rank) as by_load,
        arg_max(known, rank) as own,
        arg_max(by_load, rank) filter (known is not null) as own_load
    from ({{ live("decisions") }})
    group by all
),

outcomes as (
    select case_hash, is_now, arg_max(known, rank) as late, arg_max(by_load, rank) as late_load
    from ({{ live("outcomes" if "outcomes" in kinds else "decisions") }})
    where {{ "known is not null" if "outcomes" in kinds else "false" }}
    group by all
),

states as materialized (
    select
        decisions.* exclude (own, own_load),
        coalesce(late, own) as outcome,
        coalesce(late_load, own_load) as outcome_load
    from decisions
    left join outcomes using (case_hash, is_now)
),

changes as (
    select unnest([
        {
            'cause': case
                when old.said = new.said or not coalesce(old.here or new.here, false) then null
                when old.said is null then 'added'
                when new.said is null then 'withdrawn'
                else 'corrected'
            end,
            'key_hash': key_hash,
            'load_id': coalesce(nullif(new.by_load, 0), old.by_load)
        },
        {
            'cause': case when old.here and new.here and old.outcome is distinct from new.outcome then 'outcome' end,
            'key_hash': new.case_hash,
            'load_id': coalesce(nullif(new.outcome_load, 0), old.outcome_load)
        }
    ], recursive := true)
    from (from states where not is_now) as old
    full join (from states where is_now) as new using (key_hash)
)

select cause, count(distinct key_hash) as n, list(distinct source order by source) as sources
from changes
join loads using (load_id)
where cause is not null
group by cause
order by cause
