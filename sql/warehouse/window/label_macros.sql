{# Macros: which rows of `judgements` are labelled, and how many cases they are. #}

{% macro has(labels) %}({% for label in labels %}{{ label }} is not null{{ " and " if not loop.last }}{% endfor %}){% endmacro %}

{% macro cases(test) %}
(count(*) filter ({{ test }} and case_id is null) + count(distinct case_id) filter ({{ test }}))
{%- endmacro %}
