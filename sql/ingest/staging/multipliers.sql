{# Macros: why a row's count or weight cannot be used. #}

{% macro blank(value) %}({{ value }} is null){% endmacro %}

{% macro below(value, least) %}({{ value }} < {{ least | double }}){% endmacro %}

{% macro above(value, most) %}({{ value }} > {{ most | double }}){% endmacro %}

{% macro not_positive(value) %}({{ value }} <= 0){% endmacro %}

{% macro fraction(value) %}({{ value }} <> floor({{ value }})){% endmacro %}

{# As spreadsheets label the margins of a pivot table: "Total", "Grand Total", "North Total". #}
{% macro says_total(text, words) %}
regexp_full_match(lower(trim({{ text }})), {{ ("(.* )?(" ~ words ~ "):?") | text }})
{%- endmacro %}
