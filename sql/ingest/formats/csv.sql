-- Grain: one row per record of a UTF-8 file, all text. Nothing is sniffed, and any irregular row is an error.
-- With the default `nullstr`, a row whose cells a stray delimiter has shifted passes if its last cell is empty.
{% if wrapped %}
select {% for at in range(width) %}regexp_replace(c{{ at }}, '(?s)^="(.*)"$', '\1') as c{{ at }}, {% endfor %}

{% else %}
select *
{% endif %}
from read_csv(
    {{ path | text }},
    columns = { {% for at in range(width) %}c{{ at }}: 'varchar', {% endfor %} },
    delim = {{ delimiter | text }}, quote = '"', escape = '"', nullstr = chr(1), skip = {{ skip }},
    header = false, auto_detect = false, strict_mode = true, compression = 'none', hive_partitioning = false,
    max_line_size = {{ max_row }}, buffer_size = {{ 4 * max_row }}
)
