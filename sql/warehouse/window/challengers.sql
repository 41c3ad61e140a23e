{# Macros: a challenger's score and decision, from a row `d` of the stored versions. #}

{# A cell that could not be read is stored as infinity. #}
{% macro score(stored, bounds) %}
{% if stored %}
{% set value = "d." ~ stored | name %}
(case when isfinite({{ value }}){% if bounds %} and {{ value }} between {{ bounds[0] | double }} and {{ bounds[1] | double }}{% endif %} then {{ value }} end)
{%- else %}
null::double
{%- endif %}
{% endmacro %}

{% macro lost(stored, score) %}(d.{{ stored | name }} is not null and {{ score }} is null){% endmacro %}

{% macro cut(score, challenger, positive) %}
{% set passes = score ~ (" > " ~ challenger.above | double if challenger.at_least is none else " >= " ~ challenger.at_least | double) %}
(case {{ passes }} when true then {{ positive }} when false then {{ 1 - positive }} end)::tinyint
{%- endmacro %}

{% macro labelled(stored, classes) %}
{% if classes %}
(case d.{{ stored | name }}{% for spelling, index in classes.items() %} when {{ spelling | text }} then {{ index }}{% endfor %} end)::tinyint
{%- else %}
null::tinyint
{%- endif %}
{% endmacro %}

{% macro among(stored, spellings) %}
coalesce(d.{{ stored | name }} in ({{ spellings | map("text") | join(", ") or "null" }}), false)
{%- endmacro %}
