-- Grain: one row per cause of what has changed in the window since load $since.
-- It compares what ranked first then with what does now, as in current.sql, so a row that is sent again or is
-- outranked is no cause, and a correction that is taken back is one.
{% from "warehouse/window/in_window.sql" import in_window %}
{% from "warehouse/window/lowered.sql" import lowered %}
{% set references = (outcomes or ["outcome"]) | join(", ") %}
{# Each live version, once for then and once for now, with the load that has brought it in or taken it away since, or 0. #}
{% macro at_both_moments(versions) %}
(
    select
        versions.*,
        is_now,
        coalesce(case when not is_now then out_by when load_id > $since then load_id when was_out then back_by end, 0) as by_load
    from {{ versions }} as versions
    left join withdrawn using (load_id, position)
    cross join (values (false), (true)) as moments(is_now)
    where case when is_now then out_by is null else load_id <= $since and was_out is not true end
)
{% endmacro %}
{# Those of the touched cases, ranked. #}
{% macro live(kind) %}
{% set contest = (key if kind == "decisions" else case_key) + ["is_now"] + (["in_utc(updated_at, updated_at_utc)"] if updated else []) %}
    select
        versions.*,
        hash({{ case_key | join(", ") }}) as case_hash,
        case when coalesce({{ references }}) is not null then hash({{ references }}) end as known,
        {{ "coalesce(epoch_us(in_utc(updated_at, updated_at_utc)), -(1::bigint << 62)) * (1::hugeint << 32) + " if updated }}coalesce(lower_place, place) as rank
    from {{ at_both_moments("(from " ~ kind ~ "_versions semi join cases using (case_id))") }} as versions
    join (from places where under is null) using (load_id)
    left join ({{ lowered(at_both_moments(kind ~ "_versions"), contest) }}) as lowered
        on lowered.load_id = versions.load_id and lowered.position = versions.position and contest = hash({{ contest | join(", ") }})
{% endmacro %}
-- Ranks and values are plain numbers, so that a period in which every case was touched still fits in memory.
with withdrawn as (
    select
        load_id,
        position,
        bool_or(by_load <= $since and coalesce(undone_by > $since, true)) as was_out,
        min(by_load) filter (undone_by is null) as out_by,
        max(undone_by) as back_by
    from withdrawn_versions
    group by all
),

-- A key's versions can leave one after another, as when a file is moved and then withdrawn. The last is why it has gone.
last_out as (
    select hash({{ key | join(", ") }}) as key_hash, max(out_by) as out_by
    from decisions_versions
    join (from withdrawn where out_by > $since) using (load_id, position)
    group by all
),

touched as (
{% for kind in kinds %}
    {{ "union all" if not loop.first }}
    select case_id from {{ kind }}_versions where load_id > $since
    union all
    select case_id from {{ kind }}_versions semi join (from withdrawn where greatest(out_by, back_by) > $since) using (load_id, position)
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
            'load_id': case when new.said is null then out_by else coalesce(nullif(new.by_load, 0), old.by_load) end
        },
        {
            'cause': case when old.here and new.here and old.outcome is distinct from new.outcome then 'outcome' end,
            'key_hash': new.case_hash,
            'load_id': coalesce(nullif(new.outcome_load, 0), old.outcome_load)
        }
    ], recursive := true)
    from (from states where not is_now) as old
    full join (from states where is_now) as new using (key_hash)
    left join last_out using (key_hash)
)

select
    case
        when withdrawals.load_id is null then changes.cause
        when undoes is not null then if(changes.cause = 'outcome', 'outcome', 'restored')
        when changes.cause = 'outcome' then 'outcome_withdrawn'
        when changes.cause = 'corrected' then 'reverted'
        else if(withdrawals.cause = 'request', 'requested', 'deleted')
    end as why,
    count(distinct key_hash) as n,
    list(distinct source order by source) as sources
from changes
join loads using (load_id)
left join withdrawals using (load_id)
where changes.cause is not null
group by why
order by why
