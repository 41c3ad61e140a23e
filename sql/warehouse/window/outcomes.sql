{# Macros.
   What follows `select *` so that the outcomes which a setting sets aside are unknown, and can still be counted.
   `revealed` is the test of `outcome_observed_when`, and `through` the last day whose cases are mature. #}
{% macro set_aside(revealed, through) %}
{% if revealed or through %}
{% set mature = "day <= date '" ~ through ~ "'" if through else "true" %}
replace (case when {{ revealed or "true" }} and {{ mature }} then outcome end as outcome),
    outcome is not null as outcome_logged,
    coalesce({{ revealed or "true" }}, false) as revealed,
    coalesce({{ mature }}, false) as mature
{% endif %}
{% endmacro %}
