-- Grain: one row per row of some files, as text, united by column name and in file order.
create or replace temp view {{ name | name }} as
{% for table in tables %}
select {% for column, type in table.columns.items() %}{{ as_text(column, type) }} as {{ column | name }}, {% endfor %}_file, _row
from {{ table.name | name }} {{ "union all by name" if not loop.last }}
{% endfor %}
