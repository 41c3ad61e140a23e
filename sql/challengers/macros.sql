{# Macros: the values that a challenger's cases are counted by. #}

{% macro decision(faulty) %}if(faulty, {{ faulty }}, challenger){% endmacro %}

{% macro outcome(young) %}if(mature is false, {{ young }}, outcome){% endmacro %}

{% macro at_cut(cut, positive) %}
{% if cut is none %}
null
{%- else %}
case when challenger is null then null when score >= {{ cut | double }} then {{ positive }} when score is not null then {{ 1 - positive }} end
{%- endif %}
{% endmacro %}
