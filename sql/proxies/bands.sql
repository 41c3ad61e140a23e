-- Grain: one row per group, band of the probability of that group, and y. The sums behind the bounds.
{% for group in range(groups) %}
select
    {{ group }} as "group",
    ((b{{ group }} + {{ width // 2 }}) // {{ width }})::tinyint as band,
    y,
{% if weighted %}
    sum((w * {{ certain }})::bigint)::double as weight,
    sum((w * b{{ group }})::bigint)::double as mass,
    sum((w * w * {{ certain }} * {{ certain }})::bigint)::double as weight_squared,
    sum((w * w * {{ certain }} * b{{ group }})::bigint)::double as weight_mass,
    sum((w * w * b{{ group }} * b{{ group }})::bigint)::double as mass_squared
{% else %}
    count(*)::double * {{ certain }} as weight,
    sum(b{{ group }})::double as mass,
    count(*)::double * {{ certain }} * {{ certain }} as weight_squared,
    sum(b{{ group }})::double * {{ certain }} as weight_mass,
    sum(b{{ group }} * b{{ group }})::double as mass_squared
{% endif %}
from _proxy_rows
group by 2, 3
{{ "order by 1, 2, 3" if loop.last else "union all" }}
{% endfor %}
