-- Grain: one row per row of a source, with its columns and the values inside them by position.
select
{% for cell in cells %}
    {{ cell }} as c{{ loop.index0 }},
{% endfor %}
    {{ "rowid + 1" if numbered else "_row" }} as _row
from {{ relation | name }}
