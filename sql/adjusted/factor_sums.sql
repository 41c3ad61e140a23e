-- Grain: one row per group and value of each decision, with the sums of a `Side` for each membership and decision.
-- Fractions are added as whole multiples of 1 / unit, so the order of rows cannot change a sum.
{% macro total(value) %}coalesce(sum(({{ value }} * {{ unit | double }})::bigint), 0)::double / {{ unit | double }}{% endmacro %}
select
    code,
{% for place in decisions %}
    y{{ place }},
{% endfor %}
    {{ total("weight") }} as weight,
{% for slot in range(memberships | length) %}
{% set a = "a" ~ slot %}
    count({{ a }}) as n_{{ slot }},
    {{ total(a) }} as a_{{ slot }},
    {{ total(a ~ " * " ~ a) }} as aa_{{ slot }},
{% for place in decisions %}
{% set ar = "(" ~ a ~ " * r" ~ place ~ ")" %}
    {{ total(ar) }} as ar{{ place }}_{{ slot }},
    {{ total(ar ~ " * " ~ a) }} as aar{{ place }}_{{ slot }},
    {{ total(ar ~ " * " ~ ar) }} as aarr{{ place }}_{{ slot }},
{% endfor %}
{% endfor %}
from (
{% include "adjusted/factor_scores.sql" %}

)
group by all
order by all
