-- Grain: one row per row of Parquet files that have one schema. `before` counts the rows that precede each file.
select
{% for at in range(width) %}
    c{{ at }},
{% endfor %}
    {{ before }}[file_index::bigint + 1] + file_row_number + 1 as _row
from {{ files }} as file(c{{ range(width) | join(", c") }})
