{# Macros: expressions over `judgements` that rules test. #}
{% from "warehouse/counts/macros.sql" import scaled %}

{# 0 where the model's probability is 0 or 1, and 1 where it is a half. #}
{% macro uncertainty(design) %}
round(1 - abs(2 * {{ scaled(design, "model") }} - 1), 9)
{%- endmacro %}

{# Never null: a missing value meets no condition. `value` is a number, or the code of a category. #}
{% macro meets(variable, operator, value) %}
coalesce({{ variable }} {{ operator }} {{ value if value is integer else value | double }}, false)
{%- endmacro %}
