-- Grain: one row per key, its current version.
-- Versions rank by updated_at, then by source path, then by which read of that source came later. A blank outcome
-- never erases a known one. Only keys with several versions need ranking, and they are usually few.
{% from "warehouse/window/in_window.sql" import in_window %}
{% from "warehouse/window/lowered.sql" import lowered %}
{% set contest = key + (["in_utc(updated_at, updated_at_utc)"] if updated else []) %}
{% set key_hash = "hash(" ~ key | join(", ") ~ ")" %}
{# `aside` makes the view `log_<kind>`, and leaves `current_<kind>` as it is. #}
{% set view, ranked = ("log_" ~ kind, "_log_" ~ kind) if aside is defined else ("current_" ~ kind, "_ranked_" ~ kind) %}
{% if repeats %}
create or replace temp table {{ ranked }} as
with contested as (
    select * from live_{{ kind }}
    semi join _repeated_{{ kind }} on key_hash = {{ key_hash }}
)

select * from (
    select contested.* replace (
{% for outcome in outcomes or ["outcome"] %}
        first_value({{ outcome }} ignore nulls) over rank as {{ outcome }}{{ "," if not loop.last }}
{% endfor %}
    )
    from contested
    join (from places where under is null) using (load_id)
    left join ({{ lowered("live_" ~ kind, contest) }}) using (load_id, position)
{% if window %}
    where {{ key_hash }} in (select {{ key_hash }} from contested where {{ in_window(window) }})
{% endif %}
    window rank as (
        partition by {{ key | join(", ") }}
        order by {{ "in_utc(updated_at, updated_at_utc) desc nulls last, " if updated }}coalesce(lower_place, place) desc
        rows between unbounded preceding and unbounded following
    )
    qualify row_number() over rank = 1
)
where {{ in_window(window) }};
{% endif %}

create or replace temp view {{ view }} as
select * from live_{{ kind }}
{% if repeats %}
anti join _repeated_{{ kind }} on key_hash = {{ key_hash }}
{% endif %}
where {{ in_window(window) }}
{% if repeats %}
union all
select * from {{ ranked }}
{% endif %}
