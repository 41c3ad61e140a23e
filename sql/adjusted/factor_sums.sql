-- Grain: one row per side, whether its cases are alike, and each decision.
-- Fractions are added as whole multiples of 1 / unit, so the order of rows cannot change a sum.
{% macro total(value) %}sum(({{ value }} * {{ unit | double }})::bigint)::double / {{ unit | double }}{% endmacro %}
select
    member,
    alike,
{% for place in decisions %}
    y{{ place }},
{% endfor %}
    count(*) as n,
    {{ total("a") }} as a,
    {{ total("a * a") }} as aa,
{% for place in decisions %}
    {{ total("a * r" ~ place) }} as ar{{ place }},
    {{ total("a * r" ~ place ~ " * a") }} as aar{{ place }},
    {{ total("(a * r" ~ place ~ ") * (a * r" ~ place ~ ")") }} as aarr{{ place }},
{% endfor %}
from (
{% include "adjusted/factor_scores.sql" %}

)
group by all
order by all
