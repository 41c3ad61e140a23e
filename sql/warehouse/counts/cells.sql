-- Grain: one row per combination of groups and values that occurs. A missing value is -1.
{% from "warehouse/counts/macros.sql" import weight_sums %}
create or replace temp table count_cells as
select
    {{ groups | leading }}
{% for name, expression in values.items() %}
    coalesce({{ expression }}, -1)::tinyint as {{ name }},
{% endfor %}
    count(*) as n,
{% if weighted | default(false) %}
    {{ weight_sums() }},
{% endif %}
from {{ source }}
group by all
