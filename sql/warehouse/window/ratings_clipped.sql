-- Grain: one row. For each column, its ratings and how many lie below and above their scale.
select
{% for own in columns %}
    [
        count({{ own.value }}),
        count(*) filter ({{ own.value }} < {{ own.scale.min | double }}),
        count(*) filter ({{ own.value }} > {{ own.scale.max | double }})
    ] as column{{ loop.index }},
{% endfor %}
from _log_rows
