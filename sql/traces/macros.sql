{# Macros: expressions over `judgements`. Each is null for a row that it does not apply to. #}
{% from "warehouse/counts/macros.sql" import scaled %}

{% macro people_chose(classes) %}
human in ({{ classes | join(", ") }})
{%- endmacro %}

{% macro faster_than(seconds) %}
(case when human is not null then response_seconds end) < {{ seconds | double }}
{%- endmacro %}

{% macro from_day(day) %}
day >= date '{{ day }}'
{%- endmacro %}

{# The tenth of its range that the model's score lies in. #}
{% macro score_band(design) %}
case when model_score is not null then least(floor({{ scaled(design, "model") }} * 10), 9) end
{%- endmacro %}

{# How far a person moved from their first score to the model's, between 0 and 1. #}
{% macro weight_of_advice(design) %}
{% set first, final, model = scaled(design, "human_initial"), scaled(design, "human"), scaled(design, "model") %}
case
    when abs({{ model }} - {{ first }}) > 1e-12 and {{ final }} is not null
    then least(greatest(({{ final }} - {{ first }}) / ({{ model }} - {{ first }}), 0), 1)
end
{%- endmacro %}

{# The chance that a subject gave their own decision, less 1 if it was right, brought to 0-1.
   The chance is the stated confidence if `certainty` says what stands for 1 in it, and otherwise comes from the score. #}
{% macro overconfidence(design, subject, certainty) %}
((
{% if certainty %}
    confidence / {{ certainty }}
{% else %}
    case when {{ subject }} = {{ design.positive }} then {{ scaled(design, subject) }} else 1 - {{ scaled(design, subject) }} end
{% endif %}
) - ({{ subject }} = outcome)::integer + 1) / 2
{%- endmacro %}

{% macro twentieth(value) %}
round(({{ value }}) * 20)
{%- endmacro %}

{# The place of a value among sorted edges, by halving, which is quicker than trying each edge in turn. #}
{% macro place(value, edges, first=0) %}
{% set middle = edges | length // 2 %}
{% if edges %}
case when {{ value }} < {{ edges[middle] | double }} then {{ place(value, edges[:middle], first) }}
else {{ place(value, edges[middle + 1:], first + middle + 1) }} end
{%- else %}
{{ first }}
{%- endif %}
{% endmacro %}

{% macro same_case() %}
hash(case_id) >> 1
{%- endmacro %}

{# A row's value of a `RiskIndex`. #}
{% macro log_odds(index) %}
{{ index.intercept | double }}
{% for term, weight in index.weights %}
    + {{ weight | double }} *
{% if term.low is none %}
    ({{ term.variable }} is null)::integer
{% elif term.low == term.high %}
    coalesce({{ term.variable }} = {{ term.low | double }}, false)::integer
{% else %}
    least(greatest(coalesce(({{ term.variable }} - {{ term.low | double }}) / {{ (term.high - term.low) | double }}, 0), 0), 1)
{% endif %}
{% endfor %}
{%- endmacro %}
