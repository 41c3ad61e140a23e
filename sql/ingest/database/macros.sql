{# Macros: how a cursor's text is read and ordered. #}

{% macro is_number(text) %}regexp_full_match({{ text }}, '[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?'){% endmacro %}

{% macro is_time(text) %}regexp_matches({{ text }}, '^\d{4}-\d\d-\d\d([T ]\d\d:\d\d|$)'){% endmacro %}

{% macro instant(text) %}try_cast({{ text }} as timestamptz){% endmacro %}

{# Bytes that sort as the values do, and are equal only for equal text. Null for a blank, or a day such as 0000-00-00.
   A double cannot tell long numbers apart, so their whole part and then their digits follow it. #}
{% macro rank(text, order) %}
{% set rising = "'asc nulls last'" %}
{% if order == "number" %}
    (case when {{ text }} <> '' then create_sort_key(
        replace({{ text }}, ',', '.')::double, {{ rising }},
        try_cast(regexp_extract({{ text }}, '^[+-]?\d+') as hugeint), {{ rising }},
        {{ text }}, {{ rising }}
    ) end)
{%- elif order == "time" %}
    (case when {{ instant(text) }} is not null then
        create_sort_key({{ instant(text) }}, {{ rising }}, {{ text }}, {{ rising }})
    end)
{%- else %}
    (case when {{ text }} <> '' then create_sort_key({{ text }}, {{ rising }}) end)
{%- endif %}
{% endmacro %}
