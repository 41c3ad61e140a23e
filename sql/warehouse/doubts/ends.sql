-- Grain: one row, with the lowest and the highest of each value.
select
{% for value in values %}
    [min({{ value }}), max({{ value }})] as ends{{ loop.index }},
{% endfor %}
from {{ relation }}
