-- Grain: none. Drops a source's views and the copies of its cells.
{% for view in views %}
drop view if exists temp.{{ view | name }};
{% endfor %}
{% for store in stores %}
drop table if exists temp.{{ store | name }};
{% endfor %}
