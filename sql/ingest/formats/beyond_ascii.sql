-- Grain: one row if the encoding bears on any cell of these text columns, else none.
select true
from {{ view | name }}
where false
{% for column in columns %}
    or strlen({{ column | name }}) <> length({{ column | name }})
{% endfor %}
limit 1
