-- Grain: one row per case on which one decision is known to have taken effect: the latest $most, in the order of `draw`.
-- Where a case has several rows, a value stands only if they agree on it.
{% set passes = "(" ~ favourable | join(", ") ~ ")" %}
{% macro agreed(value) %}case when min({{ value }}) = max({{ value }}) then min({{ value }}) end{% endmacro %}
with decided as (
    select
        logged_case as case_id,
        day,
{% if stages %}
        final as decision,
        -- Null for a case that no stage refused and that did not get through: it has no refusal to read.
        case
            when final in {{ passes }} then {{ stages.values() | list | last | text }}
{% for column, subject in stages.items() %}
            when {{ column }} not in {{ passes }} then {{ subject | text }}
{% endfor %}
        end as decided_by,
{% else %}
        {{ subject }} as decision,
        case when human is null then 'model' else 'human' end as decided_by,
{% endif %}
        {{ columns | join(", ") }}
    from judgements
    where logged_case is not null and decision is not null and decided_by is not null
),

{% if repeats %}
-- The model's decision takes effect only where no person gave one.
standing as (
    from decided
    qualify decided_by <> 'model' or bool_and(decided_by = 'model') over (partition by case_id)
),

cases as (
    select
        case_id,
        max(day) as day
{% for column in ["decision", "decided_by"] + columns %}
        , {{ agreed(column) }} as {{ column }}
{% endfor %}
    from standing
    group by case_id
),
{% else %}
cases as (from decided),
{% endif %}

-- A keyed id carries the draw of the clear one, so ties fall the same way in every workspace.
drawn as (
    select *, decision in {{ passes }} as approved, {{ "keyed_draw" if keyed else "case_draw" }}(case_id) as draw
    from cases
    where decision is not null and decided_by is not null
)

{% if too_many %}
from (from drawn order by day desc, draw limit $most)
{% else %}
from (from drawn limit $most)
{% endif %}
order by draw
