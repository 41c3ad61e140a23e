-- Grain: one row per data row of a source, in its order.
create or replace temp view {{ view | name }} as
select
{% for column, copies in columns.items() %}
    {{ copies[0] if copies | length == 1 else "coalesce(%s)" % copies | join(", ") }} as {{ column | name }},
{% endfor %}
    {{ label | text }} as _file,
    _row::bigint as _row
from (
{{ source }}
)
