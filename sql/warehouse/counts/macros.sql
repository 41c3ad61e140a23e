{# Macros: expressions over `judgements`, or any table with its columns. #}

{# A row's group within one slicing: the sum of its group columns, each times its stride. #}
{% macro group_key(strides) %}
({% for column, stride in strides.items() %}{{ " + " if not loop.first }}{{ column }}::integer * {{ stride }}{% else %}0::integer{% endfor %})
{%- endmacro %}

{# A subject's score, brought to 0-1. #}
{% macro scaled(design, subject) %}
{% set score = design.scores[subject] %}
(({{ subject }}_score - {{ score.low | double }}) / {{ ((score.high - score.low) or 1) | double }})
{%- endmacro %}

{# A value's band, from 0; null without a value. `starts` are where each band but the first starts, rising. #}
{% macro band(value, starts, first=0) %}
{% set half = starts | length // 2 %}
case
{% if half > 2 %}
    when {{ value }} < {{ starts[half] | double }} then {{ band(value, starts[:half], first) }}
    else {{ band(value, starts[half + 1:], first + half + 1) }}
{% else %}
{% for start in starts %}
    when {{ value }} < {{ start | double }} then {{ first + loop.index0 }}
{% endfor %}
    when {{ value }} is not null then {{ first + starts | length }}
{% endif %}
end
{%- endmacro %}

{# The same, where each band but the last ends with one of the parameters $e0, $e1... #}
{% macro band_up_to(value, ends) %}
case
{% for index in range(ends) %}
    when {{ value }} <= $e{{ index }} then {{ index }}
{% endfor %}
    when {{ value }} is not null then {{ ends }}
end
{%- endmacro %}

{# A sum of doubles that no order of rows can change: whole parts and fractions are added apart, as integers.
   Each term is kept to 2^-96, which leaves room for 2^31 rows. #}
{% macro exact_sum(value) %}
{% set unit = (2 ** 96) | double %}
coalesce(sum(floor({{ value }})::hugeint)::double + sum((({{ value }} - floor({{ value }})) * {{ unit }})::hugeint)::double / {{ unit }}, 0)
{%- endmacro %}

{# The two sums that every weighted figure and its interval follow from. #}
{% macro weight_sums() %}
{{ exact_sum("weight") }} as weight, {{ exact_sum("(weight * weight)") }} as weight_squared
{%- endmacro %}
