-- Grain: one row per row of the user's query, with the mapped values that lie inside its columns.
select
    *,
{% for name, spellings in paths.items() %}
    coalesce({{ spellings | map(attribute="sql") | join(", ") }}) as {{ name | name }},
{% endfor %}
from _unflattened
