{# Macros: expressions that read one cell as a number. #}

{# Through text, a FLOAT gives the 0.7 that was meant and not 0.699999988. #}
{% macro typed(cell, type) %}
{% if type == "INTERVAL" %}
    epoch({{ cell }})
{%- else %}
    {{ cell }}{{ "::varchar" if type.startswith(("FLOAT", "DECIMAL")) }}::double
{%- endif %}
{% endmacro %}

{% macro is_nan(number) %}coalesce(isnan({{ number }}), true){% endmacro %}

{% macro plain(text) %}try_cast({{ text }} as double){% endmacro %}

{% macro ungrouped(text) %}try_cast(replace({{ text }}, ',', '.') as double){% endmacro %}

{# The text without padding, a spreadsheet's ="...", a currency sign at either end and look-alikes of digits and
   signs. Between digits, as in 12€50, a currency sign may be the decimal mark. #}
{% macro digits(text) %}
    replace(trim(regexp_replace(
        regexp_replace(
            translate(
                {{ text }},
                {{ "−–’\u00a0\u202f\u2009\t０１２３４５６７８９．，％－E\u200b\u200e\u200f\ufeff" | text }},
                {{ "--'    0123456789.,%-e" | text }}
            ),
            '^="(.*)"$', '\1'
        ),
        '^ *([+-]?) ?[$€£¥₹] ?| ?[$€£¥₹]\s*$|[\r\n]+$', '\1'
    )), ' %', '%')
{%- endmacro %}

{# `grammars` has a pattern for each decimal mark that the column uses. `missing` comes first, since a placeholder
   such as "9,999" can only be told as text. #}
{% macro written(text, grammars, missing) %}
    (case
{% if missing %}
        when {{ missing }} then null
{% endif %}
        when regexp_full_match({{ text }}, '-?\d+(?:[{{ grammars | first }}]\d+)?') then {{ ungrouped(text) }}
        {# The lambda names a value that DuckDB would otherwise compute again in every branch. #}
        else list_transform([{{ digits(text) }}], lambda _digits: case
{% for mark, grammar in grammars.items() %}
            {# Dividing by 100 could land beside the double that the same share has as a decimal. #}
            when regexp_full_match(_digits, {{ grammar | text }}) then try_cast(replace(
                replace(translate(_digits, '{{ "." if mark == "," else "," }}'' ', ''), ',', '.'), '%', 'e-2'
            ) as double)
{% endfor %}
            when lower(_digits) = 'true' then 1
            when lower(_digits) = 'false' then 0
        end)[1]
    end)
{%- endmacro %}

{# `in` would be turned into a join, which does not keep the rows in order. #}
{% macro and_not_among(number, placeholders) %}
{% if placeholders %}
    and list_position([{% for one in placeholders %}'{{ one }}'::double, {% endfor %}], {{ number }}) is null
{% endif %}
{% endmacro %}

{% macro value(number, placeholders) %}
    (case when isfinite({{ number }}) {{ and_not_among(number, placeholders) }} then {{ number }} end)
{%- endmacro %}

{% macro unreadable(number, missing, placeholders) %}
    (case when isfinite({{ number }}) then false else not {{ missing }} {{ and_not_among(number, placeholders) }} end)
{%- endmacro %}
