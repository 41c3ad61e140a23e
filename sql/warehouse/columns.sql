-- Grain: that of `table`, which gains or loses columns.
{% for name, type in added.items() %}
alter table {{ table }} add column {{ name | name }} {{ type }};
{% endfor %}
{% for name in dropped %}
alter table {{ table }} drop column {{ name | name }};
{% endfor %}
