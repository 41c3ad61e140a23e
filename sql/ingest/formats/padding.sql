{# Macros: a cell of a text file without the white space around it, and null if that is all it has. #}

{% set padding = " \t\r\n\u00a0\ufeff" | text %}

{# Trimming is slow, and few cells need it. #}
{% macro cell(at) %}
    (case when c{{ at }} >= '!' and not ends_with(c{{ at }}, ' ') then c{{ at }} else nullif(trim(c{{ at }}, {{ padding }}), '') end)
{%- endmacro %}
