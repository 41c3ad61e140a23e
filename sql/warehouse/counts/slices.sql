-- Grain: one row per slicing, group key and value of the `by` columns.
-- Only integers are added up, so the order of rows and the number of threads cannot change a sum.
select
    slicing,
    key,
{% for column in by %}
    {{ column }},
{% endfor %}
{% for column in counts %}
    sum({{ column }})::bigint as {{ column }},
{% endfor %}
{% for column in fixed_point %}
    sum({{ column }})::double / $unit as {{ column }},
{% endfor %}
from (
{% for slicing, key in keys.items() %}
    select {{ slicing }} as slicing, {{ key }} as key, * from {{ source }}
    {{ "union all" if not loop.last }}
{% endfor %}
)
group by all
order by all
