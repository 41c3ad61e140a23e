{# Macros: a case's route through a funnel, as in figures.py. It is null unless the case entered the first stage. #}
{% macro route(human_stages, model_stages, passes) %}
{% set passed = "(" ~ passes | join(", ") ~ ")" %}
case
    when final is null then null
{% for stage in human_stages %}
    when {{ stage }} is not null then 0
{% endfor %}
{% for stage in model_stages %}
    when final not in {{ passed }} and {{ stage }} not in {{ passed }} then 2
{% endfor %}
    else 1
end
{%- endmacro %}
