-- Grain: one row per row of files with one schema; `before` counts the rows ahead of each.
-- Columns go by position, since DuckDB renames those that repeat.
-- A column of the file that is called file_row_number hides DuckDB's own.
-- DuckDB reads a duration as a bare count, whose unit only the file's Arrow schema gives.
-- Writers leave NaN out of a column's statistics, from which DuckDB would conclude that it holds none.
select
{% for at in range(width) %}
    {{ "to_microseconds((c%d * %s)::bigint)" % (at, durations[at]) if at in durations else "c%d" % at }} as c{{ at }},
{% endfor %}
    {{ "row_number() over ()" if shadowed else "file_row_number + 1" }}
{% if before %}
        + {{ before }}[file_index::bigint + 1]
{% endif %}
        as _row
from read_parquet([{{ paths | map("text") | join(", ") }}], hive_partitioning = false, can_have_nan = true) as file(c{{ range(width) | join(", c") }})
