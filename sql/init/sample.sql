-- Grain: one row per sampled row of a file, with every column as text.
-- Whole runs of rows, so that the rows of one case stay together; and several, since a log may be sorted.
select
{% for name, text in columns.items() %}
    {{ text }} as {{ name | name }},
{% endfor %}
from {{ relation | name }}
where (_row - 1) % $stride < $run
