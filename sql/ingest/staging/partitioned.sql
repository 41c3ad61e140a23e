-- Grain: one row per row of a file, with a column for each partition that it lies in. A view takes no parameters.
create or replace temp view {{ view | name }} as
select
    * exclude (_file, _row),
{% for key, value in added.items() %}
    {{ "null" if value is none else value | text }}::varchar as {{ key | name }},
{% endfor %}
    _file,
    _row
from {{ table | name }}
