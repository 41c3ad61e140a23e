-- Grain: one row. The window's keys with several versions that hold a human decision, and those in which they differ.
{% set keys = key | join(", ") %}
with versions as (
    select
        {{ keys }},
        {{ "count(distinct in_utc(updated_at, updated_at_utc))" if updated else "count(*)" }} as n,
        count(distinct row({{ said | join(", ") }})) as decisions
    from live_decisions
    semi join _ranked_decisions using ({{ keys }})
    where {{ said | join(" is not null or ") }} is not null
    group by all
)

select count(*) as redone, count(*) filter (decisions > 1) as changed from versions where n > 1
