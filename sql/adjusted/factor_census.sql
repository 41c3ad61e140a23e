-- Grain: one row per combination of groups, and of whether each subject's decision is favourable or absent.
select
    {{ groups | leading }}
{% for column in decisions %}
    {{ column }} in ({{ favourable | join(", ") }}) as {{ column }},
{% endfor %}
    count(*) as n,
    {{ "max(weight)" if weighted else "1.0::double" }} as heaviest
from {{ source }}
group by all
