-- Grain: one row per line that is not blank, with each key's value as text.
select
{% for pointer in pointers %}
{% if comma %}
    case when types[{{ loop.index }}] = 'DOUBLE' then replace(cells[{{ loop.index }}], '.', ',') else cells[{{ loop.index }}] end
        as c{{ loop.index0 }},
{% else %}
    cells[{{ loop.index }}] as c{{ loop.index0 }},
{% endif %}
{% endfor %}
    broken
from (
    select
        json_extract_string(json, [{{ pointers | map("text") | join(", ") }}]) as cells,
{% if comma %}
        json_type(json, [{{ pointers | map("text") | join(", ") }}]) as types,
{% endif %}
        json is null as broken
    from (
{{ records }}
    )
)
