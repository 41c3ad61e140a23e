-- Grain: one row per row of one batch of a PostgreSQL table, as text, in an order that does not depend on the server.
{% set value = "t." ~ cursor | name %}
select
{% for column, cell in cells.items() %}
    {{ cell }} as {{ column | name }}{{ "," if not loop.last }}
{% endfor %}
from {{ table }} as t
where {{ value }} is {{ "not null" if number else "null" }}
{% if number > 1 %}
    and {{ value }} > {{ cuts[number - 2] | text }}::{{ type }}
{% endif %}
{% if 0 < number <= cuts | length %}
    and {{ value }} <= {{ cuts[number - 1] | text }}::{{ type }}
{% endif %}
order by {{ value }}, row(t.{{ kept | map("name") | join(", t.") }})::text collate "C"
