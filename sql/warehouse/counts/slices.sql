-- Grain: one row per slicing, group key and value of the `by` columns.
-- Only integers are added up, so the order of rows and the number of threads cannot change a sum.
{% from "warehouse/counts/macros.sql" import exact_sum, group_key %}
select
    slicing,
    key,
    {{ by | leading }}
{% for column in counts %}
    sum({{ column }})::bigint as {{ column }},
{% endfor %}
{% for column in fixed_point %}
    sum({{ column }})::double / $unit as {{ column }},
{% endfor %}
{% for column in sums | default([]) %}
    {{ exact_sum(column) }} as {{ column }},
{% endfor %}
from (
{% for slicing, strides in slicings %}
    select {{ slicing }} as slicing, {{ group_key(strides) }} as key, * from {{ source }}
    {{ "union all" if not loop.last }}
{% endfor %}
)
group by all
order by all
