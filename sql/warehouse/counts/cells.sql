-- Grain: one row per combination of groups and values that occurs. A missing value is -1.
create or replace temp table count_cells as
select
    {{ groups | leading }}
{% for name, expression in values.items() %}
    coalesce({{ expression }}, -1)::tinyint as {{ name }},
{% endfor %}
    count(*) as n
from {{ source }}
group by all
