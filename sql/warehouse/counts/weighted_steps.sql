-- Grain: one row per group of a slicing and distinct score, among the rows that have a label.
-- Each side, positive and negative, has its share of that side's weight in the group, and the share that scores lower.
-- Shares are added up as whole multiples of 2^-62, so that the order of rows cannot matter.
{% from "warehouse/counts/macros.sql" import exact_sum, group_key %}
{% set sides = {"positive": "label", "negative": "not label"} %}
{% set unit = (2 ** 62) | double %}
with steps as materialized (
    select
        key,
        score,
        count(*) as n,
{% for side, test in sides.items() %}
        {{ exact_sum("if(" ~ test ~ ", weight, 0)") }} as {{ side }}_weight,
        {{ exact_sum("if(" ~ test ~ ", weight * weight, 0)") }} as {{ side }}_squares,
{% endfor %}
    from (select {{ group_key(strides) }} as key, {{ score }} as score, {{ label }} = $positive::tinyint as label, weight from {{ source }})
    where score is not null and label is not null
    group by all
),

totals as (
    select key{% for side in sides %}, nullif({{ exact_sum(side ~ "_weight") }}, 0) as {{ side }}_total{% endfor %}

    from steps
    group by key
)

select
    key,
    n,
{% for side in sides %}
    {{ side }}_weight / {{ side }}_total as {{ side }}_share,
    {{ side }}_squares / {{ side }}_total / {{ side }}_total as {{ side }}_squares,
    coalesce(sum(({{ side }}_share * {{ unit }})::bigint) over lower, 0)::double / {{ unit }} as {{ side }}s_below,
{% endfor %}
from steps
join totals using (key)
window lower as (partition by key order by score rows between unbounded preceding and 1 preceding)
