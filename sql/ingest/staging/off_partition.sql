-- Grain: one row, if a column of a file anywhere differs from its partition's value. `03` is 3, in any type.
select true
from {{ table | name }}
where {{ text }} is distinct from $value::varchar
    and not coalesce(try_cast({{ text }} as double) = try_cast($value as double), false)
{% if type.startswith(("TIME", "BOOLEAN")) %}
    and not coalesce({{ column | name }} = try_cast($value as {{ type }}), false)
{% endif %}
limit 1
